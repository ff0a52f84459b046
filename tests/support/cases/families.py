"""Every longitudinal family, link and modifier, with a random intercept."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

from .case import INVERSE_LINKS, Case, binomial, correlated, expit, poisson, single

VISITS, TRIALS, CUTS = 6, 8, [-0.6, 0.5, 1.5]
INTERCEPT, SLOPE, SD = 0.4, 0.5, 0.5
ZERO_INTERCEPT, ZERO_SLOPE = -0.8, -0.6


@dataclass(frozen=True)
class Family:
    name: str
    draw: Callable[[Random, float], float]  # a response, given the linear predictor
    own: dict[str, float] = field(default_factory=dict)
    keys: dict = field(default_factory=dict)
    response: str = "y"


def with_trials(name: str, link: str, chance: Callable[[Random, float], float], own: dict) -> Family:
    def draw(rng, eta):
        return binomial(rng, TRIALS, chance(rng, INVERSE_LINKS[link](eta)))

    return Family(name, draw, own, {"link": link}, f"cbind(y, {TRIALS} - y)")


def ordinal(link: str) -> Family:
    def draw(rng, eta):
        rank = rng.random()
        return 1 + sum(rank > INVERSE_LINKS[link](cut - eta) for cut in CUTS)

    return Family(
        "ordinal", draw, {f"cut[y,{k}]": cut - INTERCEPT for k, cut in enumerate(CUTS, 1)}, {"link": link}
    )


def beta(rng: Random, mean: float, precision: float) -> float:
    return min(max(rng.betavariate(mean * precision, (1 - mean) * precision), 1e-12), 1 - 1e-12)


def gamma(rng: Random, eta: float) -> float:
    return rng.gammavariate(3, math.exp(eta) / 3)


def student(rng: Random, eta: float) -> float:
    return eta + 0.6 * rng.gauss(0, 1) / math.sqrt(rng.gammavariate(2, 1 / 2))


FAMILIES = {
    "gaussian": Family("gaussian", lambda rng, eta: rng.gauss(eta, 0.6), {"sigma[y]": 0.6}),
    "student": Family("student", student, {"sigma[y]": 0.6, "df[y]": 4}),
    "lognormal": Family("lognormal", lambda rng, eta: rng.lognormvariate(eta, 0.6), {"sigma[y]": 0.6}),
    "gamma": Family("gamma", gamma, {"shape[y]": 3}),
    "beta": Family("beta", lambda rng, eta: beta(rng, expit(eta), 10), {"precision[y]": 10}),
    "poisson": Family("poisson", lambda rng, eta: poisson(rng, math.exp(eta))),
    "negbinomial": Family("negbinomial", lambda rng, eta: poisson(rng, gamma(rng, eta)), {"shape[y]": 3}),
    "bernoulli": Family("binomial", lambda rng, eta: binomial(rng, 1, expit(eta))),
    "ordinal-logit": ordinal("logit"),
    "ordinal-probit": ordinal("probit"),
}
for link in INVERSE_LINKS:
    FAMILIES[f"binomial-{link}"] = with_trials("binomial", link, lambda rng, p: p, {})
    FAMILIES[f"betabinomial-{link}"] = with_trials(
        "betabinomial", link, lambda rng, p: beta(rng, min(p, 1 - 1e-9), 6), {"precision[y]": 6}
    )


def mixed(family: Family, rng: Random, subjects: int, draw=None) -> Case:
    """`draw` replaces the family's, and is also told the row's covariate."""
    draw = draw or (lambda eta, x: family.draw(rng, eta))
    rows = []
    for subject in range(subjects):
        effect = rng.gauss(0, SD)
        for _ in range(VISITS):
            x = rng.gauss(0, 1)
            rows.append({"id": subject, "x": x, "y": draw(INTERCEPT + SLOPE * x + effect, x)})
    truth = {"beta[y,x]": SLOPE, "sd[id,y.Intercept]": SD} | family.own
    if family.name != "ordinal":
        truth["beta[y,Intercept]"] = INTERCEPT
    return single(f"{family.response} ~ x + (1 | id)", family.name, rows, truth, **family.keys)


def with_zeros(family: Family, key: str, rng: Random, subjects: int, link="logit", marginal=False) -> Case:
    def draw(eta, x):
        zero = INVERSE_LINKS[link](ZERO_INTERCEPT + ZERO_SLOPE * x)
        if rng.random() < zero:
            return 0
        if marginal:
            eta -= math.log1p(-zero) + family.own.get("sigma[y]", 0) ** 2 / 2
        while (y := family.draw(rng, eta)) == 0 and key == "hurdle":
            pass
        return y

    keys = family.keys | {key: "~ x", "zero_link": link} | ({"marginal": True} if marginal else {})
    case = mixed(replace(family, keys=keys), rng, subjects, draw)
    case.truth |= {"beta[y.zero,Intercept]": ZERO_INTERCEPT, "beta[y.zero,x]": ZERO_SLOPE}
    return case


def censored(family: Family, below, above, rng: Random, subjects: int) -> Case:
    limits = {
        key: limit for key, limit in [("censor_below", below), ("censor_above", above)] if limit is not None
    }

    def draw(eta, x):
        return min(
            max(family.draw(rng, eta), limits.get("censor_below", -math.inf)),
            limits.get("censor_above", math.inf),
        )

    return mixed(replace(family, keys=family.keys | limits), rng, subjects, draw)


def censored_by_column(rng: Random, subjects: int) -> Case:
    case = mixed(FAMILIES["gaussian"], rng, subjects)
    for row in case.tables["data.csv"]:
        row["limit"] = rng.choice([-0.2, 0.3, None])
        row["y"] = row["y"] if row["limit"] is None else max(row["y"], row["limit"])
    case.outcomes[0]["censor_below"] = "limit"
    return case


def with_sigma_formula(family: Family, rng: Random, subjects: int) -> Case:
    def draw(eta, x):
        noise = family.draw(rng, 0)
        stretch = math.exp(0.3 * x)
        return math.exp(eta) * noise**stretch if family.name == "lognormal" else eta + noise * stretch

    case = mixed(replace(family, keys={"sigma": "~ x"}), rng, subjects, draw)
    case.truth |= {"beta[y.sigma,Intercept]": math.log(case.truth.pop("sigma[y]")), "beta[y.sigma,x]": 0.3}
    return case


def with_second_effect(part: str, rng: Random, subjects: int) -> Case:
    """A random intercept in the second predictor too, correlated with the first's."""
    rows = []
    for subject in range(subjects):
        first, second = correlated(rng, SD, 0.8, -0.5)
        for _ in range(VISITS):
            if part == "sigma":
                y = rng.gauss(1.2 + first, math.exp(-1 + second))
            else:
                y = 0 if rng.random() < expit(-1 + second) else poisson(rng, math.exp(1.2 + first))
            rows.append({"id": subject, "y": y})
    truth = {
        "beta[y,Intercept]": 1.2,
        f"beta[y.{part},Intercept]": -1,
        "sd[id,y.Intercept]": SD,
        f"sd[id,y.{part}.Intercept]": 0.8,
        f"cor[id,y.Intercept,y.{part}.Intercept]": -0.5,
    }
    family, key = ("gaussian", "sigma") if part == "sigma" else ("poisson", "zero_inflation")
    return single("y ~ 1 + (1 | id)", family, rows, truth, **{key: "~ 1 + (1 | id)"})


def with_offset(rng: Random, subjects: int) -> Case:
    family = FAMILIES["poisson"]
    case = mixed(family, rng, subjects, lambda eta, x: family.draw(rng, eta + math.log1p(abs(x))))
    case.outcomes[0]["formula"] += " + offset(log1p(abs(x)))"
    return case


COUNTS = ["poisson", "negbinomial", "binomial-logit", "betabinomial-logit"]
LIMITS = {
    "gaussian": (0, 1.5),
    "student": (0, None),
    "lognormal": (1, None),
    "gamma": (0.6, 4),
    "beta": (0.3, 0.9),
    "poisson": (1, 5),
    "negbinomial": (None, 4),
}

RECIPES = {name: partial(mixed, family) for name, family in FAMILIES.items()}
for name in COUNTS:
    RECIPES[f"{name}-inflated"] = partial(with_zeros, FAMILIES[name], "zero_inflation")
for name in [*COUNTS, "gaussian", "student", "lognormal", "gamma", "beta"]:
    RECIPES[f"{name}-hurdle"] = partial(with_zeros, FAMILIES[name], "hurdle")
for name in ["lognormal", "gamma"]:
    RECIPES[f"{name}-marginal"] = partial(with_zeros, FAMILIES[name], "hurdle", marginal=True)
for link in ["probit", "cloglog"]:
    RECIPES[f"zero-{link}"] = partial(with_zeros, FAMILIES["poisson"], "hurdle", link=link)
for name, limits in LIMITS.items():
    RECIPES[f"{name}-censored"] = partial(censored, FAMILIES[name], *limits)
for name in ["gaussian", "student", "lognormal"]:
    RECIPES[f"{name}-sigma"] = partial(with_sigma_formula, FAMILIES[name])
RECIPES |= {
    "censored-by-column": censored_by_column,
    "zero-effect": partial(with_second_effect, "zero"),
    "sigma-effect": partial(with_second_effect, "sigma"),
    "offset": with_offset,
}
