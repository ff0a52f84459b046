"""Runs the timed programs in the working directory, and prints tables in Markdown."""

import json
import resource
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from project import BUILD, PROGRAM

RUNS, LONG_ENOUGH = 3, 0.15  # what is quick is run again, and its least time counts


class Cost(NamedTuple):
    cpu: float  # seconds
    elapsed: float
    megabytes: float = 0  # at the peak


def run(*command) -> tuple[str, Cost]:
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, start = cpu(), time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(done.args)}: {done.stderr}")
    return done.stdout, Cost(cpu() - before, time.perf_counter() - start)


def repeat(*command) -> list[tuple[str, Cost]]:
    runs = [run(*command)]
    while len(runs) < RUNS and sum(cost.cpu for _, cost in runs) < LONG_ENOUGH:
        runs.append(run(*command))
    return runs


def program(words: str) -> Cost:
    """All of one command of the program, its start included."""
    return min(cost for _, cost in repeat(PROGRAM, *words.split()))


def steps(words: str, threads: int = 1) -> dict[str, Cost]:
    """Each of the steps that steps.c knows, by name."""
    costs = {}
    for output, _ in repeat(BUILD / "tests/bench_steps", f"threads={threads}", *words.split()):
        for name, cpu, elapsed, kilobytes in map(str.split, output.splitlines()):
            cost = Cost(float(cpu), float(elapsed), int(kilobytes) / 1000)
            costs[name] = min(cost, costs.get(name, cost))
    return costs


def fit(options: str = "") -> tuple[dict[str, Cost], dict]:
    """The costs of `read` and `fit`, and the fit's report."""
    costs = steps(f"{options} read fit report json:fit.json")
    return costs, json.loads(Path("fit.json").read_text())


def evaluations() -> tuple[float, float]:
    """The seconds of one of INLA's points, and of one of MCMC's gradients."""
    point, gradient = run(BUILD / "tests/bench_evaluation", "model.toml")[0].split()
    return float(point), float(gradient)


def cell(value) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 99.5 else f"{value:#.{3 if value >= 9.9 else 2}g}"
    return f"{value:,}" if isinstance(value, int) else value


def print_table(rows: Iterable[dict]) -> None:
    """Each row as soon as it is measured, under the keys of the first."""

    def print_row(cells):
        first, *others = cells
        padded = [first.ljust(36), *map(str.rjust, others, widths[1:])]
        print("|", " | ".join(padded), "|", flush=True)

    for number, row in enumerate(rows):
        if number == 0:
            widths = [max(len(name), 7) for name in row]
            print_row(row)
            print_row(["-" * 36, *("-" * (width - 1) + ":" for width in widths[1:])])
        print_row(map(cell, row.values()))
