"""Basket trials, in which the last basket is unlike the others."""

from functools import partial
from random import Random

from .case import Case, single
from .events import observe, time_model
from .families import FAMILIES


def baskets(name: str, count: int, rng: Random, subjects: int) -> Case:
    effects = [*(rng.gauss(0, 0.2) for _ in range(count - 1)), 1.5]
    rows = [{"basket": i % count, "x": rng.gauss(0, 1)} for i in range(subjects)]
    if name in ("lognormal", "weibull"):
        baseline, draw = time_model(name)
        family, response, centre = name, "Surv(t, d)", baseline.truth["beta[{},Intercept]"]
        responses = [observe(rng, draw(rng, effects[row["basket"]] + 0.4 * row["x"])) for row in rows]
    else:
        family, response, centre = FAMILIES[name].name, "y", 0
        responses = [{"y": FAMILIES[name].draw(rng, effects[row["basket"]] + 0.4 * row["x"])} for row in rows]
    truth = {f"theta[y,{j}]": centre + effect for j, effect in enumerate(effects[:-1])} | {"beta[y,x]": 0.4}
    return single(f"{response} ~ x + exnex(basket)", family, [a | b for a, b in zip(rows, responses)], truth)


RECIPES = {
    f"baskets-{name}": partial(baskets, name, 5)
    for name in ["lognormal", "weibull", "bernoulli", "gaussian", "poisson"]
}
