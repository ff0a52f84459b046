"""Times whole fits of freshly simulated data, in CPU milliseconds on one thread.

`model`, `fit` and `summary` are the stages of a fit through the C interface. `program` is all of
`tenon fit --json`, process start included. `ess` is the smallest bulk effective sample size.
"""

import argparse
import json
import re
import resource
import secrets
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random

from cases import baskets, events, families, joint, structures
from project import BUILD, PROGRAM

RECIPES = families.RECIPES | structures.RECIPES | events.RECIPES | joint.RECIPES | baskets.RECIPES
SMALL, LARGE = 100, 1000
# Without --all: each family, baseline and association, and one model of each other kind.
USUAL = [
    *(name for name in families.FAMILIES if not name.endswith(("-probit", "-cloglog"))),
    *("poisson-inflated", "lognormal-hurdle", "gaussian-censored", "nested-poisson", "crossed-gaussian"),
    *(name for name in events.RECIPES if name.startswith("times-")),
    *("interval-weibull", "cure-weibull", "frailty-weibull", "baskets-lognormal", "baskets-bernoulli"),
    *(f"joint-{name}" for name in ["value", "slope", "area", "mean", "deviation", "effects", "weibull"]),
]
SCALING = {"slopes-gaussian": [100, 1000, 10000], "slopes-poisson": [100, 1000, 3000]}
ROW = "{:28} {:>8} {:>6} {:>8} {:>9} {:>8} {:>9} {:>6}  {}"


def timed(*command) -> tuple[str, float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(model: Path, method: str) -> list[str]:
    stages, _ = timed(BUILD / "tests/bench_time_fit", model, method)
    output, whole = timed(PROGRAM, "fit", model, "--method", method, "--threads", "1", "--json")
    fit = json.loads(output)
    sizes = [row["ess_bulk"] for row in fit["parameters"] if row.get("ess_bulk")]
    milliseconds = [f"{1000 * float(seconds):.1f}" for seconds in [*stages.split(), whole]]
    return [*milliseconds, f"{min(sizes):.0f}" if sizes else "", "warned" if fit["warnings"] else ""]


def time_design(trials: int, seed: int) -> None:
    design = Path(__file__).with_name("design.toml")
    start = time.perf_counter()
    output, cpu = timed(PROGRAM, "design", design, "--trials", str(trials), "--seed", str(seed), "--json")
    wall = time.perf_counter() - start
    failed = json.loads(output)["overall"][0]["failed"]
    print(f"{trials} basket trials: {wall:.1f} s on all cores, {cpu:.1f} s of CPU, {failed} failed")


def plan(options: argparse.Namespace):
    """Each run's name, size and methods. Large data sets are sampled only on request."""
    both = ["inla", "mcmc"]
    if options.pattern or options.all:
        for name in filter(re.compile(options.pattern).search, RECIPES):
            yield from ((name, size, both) for size in options.subjects or [SMALL, LARGE])
        return
    for name in USUAL:
        for size in options.subjects or [SMALL, LARGE]:
            yield name, size, both if size < LARGE else ["inla"]
    for name, sizes in SCALING.items():
        yield from ((name, size, both) for size in options.subjects or sizes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="time the models whose names match, by both engines"
    )
    parser.add_argument("--all", action="store_true", help="time every model by both engines")
    parser.add_argument("--subjects", type=int, nargs="+", help=f"sizes, in place of {SMALL} and {LARGE}")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="to repeat a run's data")
    parser.add_argument("--design", type=int, nargs="?", const=10000, metavar="TRIALS", help="time basket trials instead")
    options = parser.parse_args()
    print(f"seed {options.seed}")
    if options.design:
        return time_design(options.design, options.seed)
    print(ROW.format("case", "subjects", "method", "model", "fit", "summary", "program", "ess", ""))
    with tempfile.TemporaryDirectory() as folder:
        for name, size, methods in plan(options):
            model = RECIPES[name](Random(f"{options.seed} {name}"), size).write(Path(folder))
            for method in methods:
                print(ROW.format(name, size, method, *measure(model, method)).rstrip(), flush=True)


if __name__ == "__main__":
    main()
