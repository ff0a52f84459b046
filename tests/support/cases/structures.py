"""Slopes, several outcomes, and nested and crossed grouping factors."""

import math
from functools import partial
from random import Random

from .case import Case, correlated, outcome, single
from .families import FAMILIES


def fixed_only(name: str, rng: Random, subjects: int) -> Case:
    family = FAMILIES[name]
    rows = [{"x": rng.gauss(0, 1), "arm": rng.choice("abc")} for _ in range(subjects)]
    for row in rows:
        row["y"] = family.draw(rng, 0.3 + 0.5 * row["x"] - 0.7 * (row["arm"] == "c"))
    truth = {"beta[y,Intercept]": 0.3, "beta[y,x]": 0.5, "beta[y,arm=b]": 0, "beta[y,arm=c]": -0.7}
    return single("y ~ x + arm", family.name, rows, truth | family.own)


def slopes(name: str, bar: str, rng: Random, subjects: int) -> Case:
    family, cor, rows = FAMILIES[name], 0.4 if bar == "|" else 0, []
    for subject in range(subjects):
        level, slope = correlated(rng, 0.7, 0.4, cor)
        for time in [0, 0.5, 1, 1.5, 2, 2.5]:
            rows.append(
                {"id": subject, "time": time, "y": family.draw(rng, 0.5 + level + (slope - 0.3) * time)}
            )
    truth = {"beta[y,Intercept]": 0.5, "beta[y,time]": -0.3, "sd[id,y.Intercept]": 0.7, "sd[id,y.time]": 0.4}
    if cor:
        truth["cor[id,y.Intercept,y.time]"] = cor
    return single(f"y ~ time + (1 + time {bar} id)", family.name, rows, truth | family.own)


def two_tables(correlate: bool, rng: Random, subjects: int) -> Case:
    """Two outcomes with their own visit times."""
    tables = {"y.csv": [], "z.csv": []}
    for subject in range(subjects):
        effects = correlated(rng, 0.8, 0.6, 0.6 if correlate else 0)
        for (table, rows), name, effect in zip(tables.items(), ["gaussian", "poisson"], effects):
            for _ in range(rng.randint(0, 6)):
                time = rng.uniform(0, 2)
                rows.append(
                    {"id": subject, "time": time, table[0]: FAMILIES[name].draw(rng, 0.5 * time + effect)}
                )
    outcomes = [
        outcome("y", "y ~ time + (1 | id)", "gaussian", "y.csv"),
        outcome("z", "z ~ time + (1 | id)", "poisson", "z.csv"),
    ]
    truth = {"beta[y,time]": 0.5, "beta[z,time]": 0.5, "sd[id,y.Intercept]": 0.8, "sd[id,z.Intercept]": 0.6}
    if correlate:
        truth["cor[id,y.Intercept,z.Intercept]"] = 0.6
    return Case(outcomes, tables, truth, {"subject": "id", "correlate": correlate})


def many_outcomes(names: list[str], rng: Random, subjects: int) -> Case:
    """An intercept and a slope each, with a correlation of 0.3 between any two effects."""
    rows = []
    for subject in range(subjects):
        shared = rng.gauss(0, math.sqrt(0.3))
        effects = [[sd * rng.gauss(shared, math.sqrt(0.7)) for sd in (0.8, 0.4)] for _ in names]
        for time in [0, 0.5, 1, 1.5, 2]:
            row = {"id": subject, "time": time}
            for k, (name, (level, slope)) in enumerate(zip(names, effects)):
                row[f"y{k}"] = FAMILIES[name].draw(rng, 1 + level + (slope - 0.2) * time)
            rows.append(row)
    outcomes, truth = [], {}
    for k, name in enumerate(names):
        outcomes.append(outcome(f"y{k}", f"y{k} ~ time + (1 + time | id)", FAMILIES[name].name))
        truth |= {f"beta[y{k},time]": -0.2, f"sd[id,y{k}.Intercept]": 0.8, f"sd[id,y{k}.time]": 0.4}
        truth[f"cor[id,y0.Intercept,y{k}.time]"] = 0.3
    return Case(outcomes, {"data.csv": rows}, truth, {"subject": "id"})


def nested(name: str, per_centre: int, rng: Random, subjects: int) -> Case:
    """Subjects' labels repeat from centre to centre."""
    family, rows = FAMILIES[name], []
    for centre in range(subjects // per_centre):
        shared = rng.gauss(0, 0.6)
        for subject in range(per_centre):
            effect = rng.gauss(shared, 0.7)
            for _ in range(5):
                x = rng.gauss(0, 1)
                rows.append(
                    {"centre": f"c{centre}", "id": subject, "x": x, "y": family.draw(rng, 0.5 * x + effect)}
                )
    truth = {
        "beta[y,Intercept]": 0,
        "beta[y,x]": 0.5,
        "sd[centre,y.Intercept]": 0.6,
        "sd[centre:id,y.Intercept]": 0.7,
    }
    return single("y ~ x + (1 | centre/id)", family.name, rows, truth | family.own)


def crossed(name: str, per_item: int, rng: Random, subjects: int) -> Case:
    family, rows = FAMILIES[name], []
    items = [rng.gauss(0, 0.6) for _ in range(max(subjects // per_item, 6))]
    for subject in range(subjects):
        effect = rng.gauss(0, 0.7)
        for item in rng.sample(range(len(items)), 6):
            x = rng.gauss(0, 1)
            rows.append(
                {"id": subject, "item": item, "x": x, "y": family.draw(rng, 0.5 * x + effect + items[item])}
            )
    truth = {"beta[y,Intercept]": 0, "beta[y,x]": 0.5, "sd[item,y.Intercept]": 0.6, "sd[id,y.Intercept]": 0.7}
    return single("y ~ x + (1 | id) + (1 | item)", family.name, rows, truth | family.own)


def cluster_slopes(name: str, rng: Random, subjects: int) -> Case:
    family, rows = FAMILIES[name], []
    for centre in range(subjects // 5):
        level, slope = correlated(rng, 0.6, 0.4, 0.3)
        for subject in range(5 * centre, 5 * centre + 5):
            effect = rng.gauss(level, 0.5)
            for _ in range(4):
                x = rng.gauss(0, 1)
                y = family.draw(rng, (0.5 + slope) * x + effect)
                rows.append({"centre": centre, "id": subject, "x": x, "y": y})
    truth = {
        "beta[y,x]": 0.5,
        "sd[centre,y.Intercept]": 0.6,
        "sd[centre,y.x]": 0.4,
        "sd[id,y.Intercept]": 0.5,
    }
    return single("y ~ x + (1 + x | centre) + (1 | id)", family.name, rows, truth | family.own)


RECIPES = {
    "tables-correlated": partial(two_tables, True),
    "tables-independent": partial(two_tables, False),
    "three-outcomes": partial(many_outcomes, ["gaussian", "poisson", "gaussian"]),
}
for name in ["gaussian", "poisson", "bernoulli"]:
    RECIPES |= {
        f"fixed-{name}": partial(fixed_only, name),
        f"slopes-{name}": partial(slopes, name, "|"),
        f"nested-{name}": partial(nested, name, 10),
        f"crossed-{name}": partial(crossed, name, 8),
    }
RECIPES |= {
    "independent-slopes": partial(slopes, "poisson", "||"),
    "cluster-slopes-gaussian": partial(cluster_slopes, "gaussian"),
    "cluster-slopes-poisson": partial(cluster_slopes, "poisson"),
}
