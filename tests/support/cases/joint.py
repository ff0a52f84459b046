"""Joint models: every association and baseline, on a marker with a straight or curved course."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from .case import Case, correlated, expit, outcome
from .events import BASELINES, END, event_time, observe, time_model
from .families import FAMILIES

KEYS = {"subject": "id", "time": "time"}
LEVEL, SLOPE = 0.2, -0.2


@dataclass
class Subject:
    arm: int
    level: float  # random effects
    slope: float
    centre: float
    bend: float

    def deviation(self, t: float) -> float:
        return self.centre + self.level + self.slope * t

    def value(self, t: float) -> float:
        return LEVEL + SLOPE * t + self.deviation(t) + self.bend * math.sin(math.pi * t / END)

    def area(self, t: float) -> float:
        return t * self.value(t / 2)


# Each term of the hazard, with its coefficient and what it multiplies.
Terms = dict[str, tuple[float, Callable[[Subject, float], float]]]
VALUE: Terms = {"value(y)": (0.7, Subject.value)}
EFFECTS: Terms = {
    "effects(y).Intercept": (0.6, lambda s, t: s.level),
    "effects(y).time": (-0.8, lambda s, t: s.slope),
}
ASSOCIATIONS: dict[str, Terms] = {
    "value": VALUE,
    "slope": VALUE | {"slope(y)": (1, lambda s, t: SLOPE + s.slope)},
    "area": {"area(y)": (0.4, Subject.area)},
    "deviation": {"deviation(y)": (0.7, Subject.deviation)},
    "effects": EFFECTS,
    "lag": {"value(y,lag=1)": (0.7, lambda s, t: s.value(max(t - 1, 0)))},
    "opposite": VALUE | {"value(y):arm": (-1.4, lambda s, t: s.arm * s.value(t))},
    "changing": VALUE | {"value(y):time": (-0.25, lambda s, t: t * s.value(t))},
    "product": VALUE | {"value(y):slope(y)": (0.5, lambda s, t: s.value(t) * (SLOPE + s.slope))},
}


def joint(
    terms: Terms, times: str, rng: Random, subjects: int, marker="gaussian", per_centre=0, bend=0
) -> Case:
    """Every tenth subject has no visits."""
    (baseline, draw_time), family, visits, ends = time_model(times), FAMILIES[marker], [], []
    centres = [rng.gauss(0, 0.5) if per_centre else 0 for _ in range(subjects)]
    for i in range(subjects):
        centre = i // (per_centre or 1)
        subject = Subject(i % 2, *correlated(rng, 0.8, 0.4, 0.3), centres[centre], bend)

        def eta(t):
            return -0.3 * subject.arm + sum(alpha * read(subject, t) for alpha, read in terms.values())

        end = observe(rng, event_time(rng, baseline, eta) if times in BASELINES else draw_time(rng, eta(0)))
        ends.append({"id": i, "centre": centre, "arm": subject.arm} | end)
        for time in [k / 2 for k in range(2 * END) if k / 2 < end["t"] and i % 10 != 9]:
            visits.append({"id": i, "time": time, "y": family.draw(rng, subject.value(time))})
    course = (
        ("ns(time, 3)" if bend else "time") + " + (1 + time | id)" + (" + (1 | centre)" if per_centre else "")
    )
    right = " + ".join(dict.fromkeys(term.partition(").")[0] + ")" * ("." in term) for term in terms))
    outcomes = [
        outcome("y", f"{family.response} ~ {course}", family.name, "visits.csv", **family.keys),
        baseline.outcome("e", f"Surv(t, d) ~ {right} + arm", "ends.csv"),
    ]
    truth = baseline.truth_of("e") | {f"alpha[e,{term}]": alpha for term, (alpha, _) in terms.items()}
    truth |= {
        "beta[e,arm]": -0.3,
        "beta[y,Intercept]": LEVEL,
        "sd[id,y.Intercept]": 0.8,
        "sd[id,y.time]": 0.4,
    }
    truth |= (
        family.own
        | ({} if bend else {"beta[y,time]": SLOPE})
        | ({"sd[centre,y.Intercept]": 0.5} if per_centre else {})
    )
    return Case(outcomes, {"visits.csv": visits, "ends.csv": ends}, truth, dict(KEYS))


def two_markers_two_events(rng: Random, subjects: int) -> Case:
    baseline, visits, ends = BASELINES["piecewise-rw1"], [], []
    for i in range(subjects):
        y, z = correlated(rng, 0.8, 0.6, 0.4)
        times = [
            event_time(rng, baseline, lambda t: 0.7 * (y + SLOPE * t) - 0.5 * z),
            event_time(rng, baseline, lambda t: 0.8 * z),
        ]
        end = observe(rng, min(times))
        ends.append({"id": i, "t": end["t"], "cause": end["d"] * (1 + times.index(min(times)))})
        for time in [k / 4 for k in range(4 * END) if k / 4 < end["t"]]:
            responses = {
                "y": FAMILIES["gaussian"].draw(rng, y + SLOPE * time),
                "z": FAMILIES["poisson"].draw(rng, z),
            }
            visits.append({"id": i, "time": time} | responses)
    outcomes = [
        outcome("y", "y ~ time + (1 | id)", "gaussian", "visits.csv"),
        outcome("z", "z ~ 1 + (1 | id)", "poisson", "visits.csv"),
        baseline.outcome("a", "Surv(t, cause == 1) ~ value(y) + value(z)", "ends.csv"),
        baseline.outcome("b", "Surv(t, cause == 2) ~ value(z)", "ends.csv"),
    ]
    truth = {"alpha[a,value(y)]": 0.7, "alpha[a,value(z)]": -0.5, "alpha[b,value(z)]": 0.8}
    truth |= baseline.truth_of("a") | {"cor[id,y.Intercept,z.Intercept]": 0.4}
    return Case(outcomes, {"visits.csv": visits, "ends.csv": ends}, truth, KEYS | {"competing": ["a", "b"]})


RECIPES = {f"joint-{name}": partial(joint, terms, "piecewise") for name, terms in ASSOCIATIONS.items()}
for name in ["exponential", "weibull", "weibull-falling", "gompertz", "piecewise-rw1", "spline"]:
    RECIPES[f"joint-{name}"] = partial(joint, VALUE, name)
for name in ["lognormal", "loglogistic"]:
    RECIPES[f"joint-{name}"] = partial(joint, EFFECTS, name)
for name in ["poisson", "bernoulli"]:
    RECIPES[f"joint-marker-{name}"] = partial(joint, VALUE, "exponential", marker=name)
RECIPES |= {
    "joint-mean": partial(
        joint, {"mean(y)": (2, lambda s, t: expit(s.value(t)))}, "exponential", marker="binomial-logit"
    ),
    "joint-curved": partial(joint, VALUE, "exponential", bend=0.8),
    "joint-clusters": partial(joint, VALUE, "exponential", per_centre=10),
    "joint-competing": two_markers_two_events,
}
