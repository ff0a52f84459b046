"""A model with its data, and the random variates that Python's library lacks."""

import csv
import json
import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from statistics import NormalDist

NORMAL = NormalDist()


@dataclass
class Case:
    outcomes: list[dict]  # the keys of each [[outcome]]
    tables: dict[str, list[dict]]  # rows, by file name
    truth: dict[str, float] = field(default_factory=dict)
    keys: dict = field(default_factory=dict)  # top-level
    priors: dict[str, str] = field(default_factory=dict)

    def model_text(self) -> str:
        sections = [("", self.keys), *(("[[outcome]]", keys) for keys in self.outcomes)]
        lines = []
        for heading, keys in [*sections, ("[priors]", self.priors)]:
            lines += [heading, *(f'"{key}" = {json.dumps(value)}' for key, value in keys.items())]
        return "\n".join(lines) + "\n"

    def write(self, folder: Path) -> Path:
        for name, rows in self.tables.items():
            with open(folder / name, "w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
        (folder / "model.toml").write_text(self.model_text())
        return folder / "model.toml"


def outcome(name: str, formula: str, family: str, data: str = "data.csv", **keys) -> dict:
    return {"name": name, "data": data, "formula": formula, "family": family} | keys


def single(formula: str, family: str, rows: list[dict], truth: dict | None = None, **keys) -> Case:
    """One outcome, named y."""
    return Case([outcome("y", formula, family, **keys)], {"data.csv": rows}, truth or {})


def expit(x: float) -> float:
    return 1 / (1 + math.exp(-x))


INVERSE_LINKS = {"logit": expit, "probit": NORMAL.cdf, "cloglog": lambda x: -math.expm1(-math.exp(x))}


def poisson(rng: Random, mean: float) -> int:
    count, time = 0, rng.expovariate(1)
    while time < mean:
        count, time = count + 1, time + rng.expovariate(1)
    return count


def binomial(rng: Random, trials: int, p: float) -> int:
    return sum(rng.random() < p for _ in range(trials))


def correlated(rng: Random, first_sd: float, second_sd: float, cor: float) -> tuple[float, float]:
    first, second = rng.gauss(0, 1), rng.gauss(0, 1)
    return first_sd * first, second_sd * (cor * first + math.sqrt(1 - cor**2) * second)


def changed(case: Case, **columns) -> Case:
    """A copy with no stated truth, in which each column named is a function of the row."""
    tables = {
        name: [row | {column: new(row) for column, new in columns.items() if column in row} for row in rows]
        for name, rows in case.tables.items()
    }
    return replace(case, tables=tables, truth={})
