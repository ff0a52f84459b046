"""Writes model.toml and fresh data for it into the working directory."""

import shutil
from pathlib import Path
from random import Random

from cases import baskets, events, families, joint, structures
from project import PBC, PROGRAM
from timing import run

RECIPES = families.RECIPES | structures.RECIPES | events.RECIPES | joint.RECIPES | baskets.RECIPES

# The recipes would take minutes over a million subjects, so the program simulates these.
MIXED = """
subject = "id"
time = "time"
[[outcome]]
name = "y"
data = "visits.csv"
formula = "y ~ time * arm + (1 + time | id)"
family = "{family}"
"""
EVENT = """
[[outcome]]
name = "death"
data = "patients.csv"
formula = "Surv(years, dead) ~ arm + value(y)"
family = "piecewise"
cuts = [2, 4, 6, 8]
smooth = "none"
"""
STUDY = """
subjects = {subjects}
follow_up = 10
visits = {visits}
[arms]
arm = {{ control = 1, treated = 1 }}
[parameters]
beta = -0.1
sd = [0.8, 0.3]
cor = 0.3
"""
TRUTH = {"gaussian": "sigma = 0.4\n", "poisson": "", "event": "alpha = 0.5\nlog_hazard = -3.2\n"}


def from_recipe(recipe, subjects: int, seed: int) -> int:
    """Returns the rows of all tables."""
    case = recipe(Random(seed), subjects)
    case.write(Path())
    return sum(map(len, case.tables.values()))


def cohort(subjects: int, seed: int, family="gaussian", event=True, visits=6) -> None:
    """A marker that is measured over two years, and perhaps a death that depends on it."""
    times = [round(2 * k / visits, 4) for k in range(visits)]
    Path("model.toml").write_text(MIXED.format(family=family) + EVENT * event)
    study = STUDY.format(subjects=subjects, visits=times) + TRUTH[family] + TRUTH["event"] * event
    Path("study.toml").write_text(study)
    for earlier in Path().glob("*.csv"):
        earlier.unlink()
    run(PROGRAM, "simulate", "model.toml", "--study", "study.toml", "--out", ".", "--seed", seed)


def pbc() -> None:
    for name in ["model.toml", "visits.csv", "patients.csv"]:
        shutil.copy(PBC.with_name(name), name)
