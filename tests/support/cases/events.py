"""Survival models: every baseline and kind of censoring, cure, frailties and several events."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from .case import Case, expit, outcome, single

END, STEP = 4, 1 / 16  # cuts and visits fall on steps
EFFECT = 0.6


@dataclass(frozen=True)
class Baseline:
    family: str
    cumulative: Callable[[float], float]
    truth: dict[str, float]  # names with {} for the outcome's
    keys: dict

    def outcome(self, name: str, formula: str, data: str = "data.csv", **keys) -> dict:
        return outcome(name, formula, self.family, data, **self.keys, **keys)

    def truth_of(self, name: str) -> dict[str, float]:
        return {key.format(name): value for key, value in self.truth.items()}


def weibull(shape: float) -> Baseline:
    truth = {"beta[{},Intercept]": -1.3, "shape[{}]": shape}
    return Baseline("weibull", lambda t: math.exp(-1.3) * t**shape, truth, {})


def piecewise(smooth: str) -> Baseline:
    levels = [-1.6, -1.3, -1.1, -1.0]
    truth = {f"log_hazard[{{}},{k}]": level for k, level in enumerate(levels, 1)}

    def cumulative(t):
        return sum(math.exp(level) * min(max(t - k, 0), 1) for k, level in enumerate(levels))

    return Baseline("piecewise", cumulative, truth, {"cuts": [1, 2, 3], "smooth": smooth})


BASELINES = {
    "exponential": Baseline("exponential", lambda t: math.exp(-1.3) * t, {"beta[{},Intercept]": -1.3}, {}),
    "weibull": weibull(1.4),
    "weibull-falling": weibull(0.5),
    "gompertz": Baseline(
        "gompertz",
        lambda t: math.exp(-1.8) * math.expm1(0.4 * t) / 0.4,
        {"beta[{},Intercept]": -1.8, "shape[{}]": 0.4},
        {},
    ),
    "piecewise": piecewise("none"),
    "piecewise-rw1": piecewise("rw1"),
    "piecewise-rw2": piecewise("rw2"),
    # B-splines sum to 1, so a flat log hazard is each coefficient.
    "spline": Baseline(
        "spline", lambda t: math.exp(-1.3) * t, {"log_hazard[{},3]": -1.3, "log_hazard[{},6]": -1.3}, {}
    ),
}


def event_time(rng: Random, baseline: Baseline, eta: Callable[[float], float], start: float = 0) -> float:
    """Inverts the cumulative hazard from `start`, with eta held over short steps. Infinite past END."""
    left = rng.expovariate(1)
    while start < END:
        stop = (math.floor(start / STEP) + 1) * STEP
        before, risk = baseline.cumulative(start), math.exp(eta((start + stop) / 2))
        if left < (mass := (baseline.cumulative(stop) - before) * risk):
            for _ in range(30):
                middle = (start + stop) / 2
                start, stop = (
                    (middle, stop)
                    if (baseline.cumulative(middle) - before) * risk < left
                    else (start, middle)
                )
            return stop
        left, start = left - mass, stop
    return math.inf


def observe(rng: Random, time: float, start: float = 0) -> dict:
    censoring = min(start + rng.uniform(1, 6), END)
    return {"t": min(time, censoring), "d": int(time <= censoring)}


def time_model(name: str) -> tuple[Baseline, Callable[[Random, float], float]]:
    """A family, and how to draw a time from it given the rest of the predictor."""
    if name in BASELINES:
        return BASELINES[name], lambda rng, eta: event_time(rng, BASELINES[name], lambda t: eta)

    def draw(rng, eta):
        noise = rng.gauss(0, 1) if name == "lognormal" else math.log(1 / rng.random() - 1)
        return math.exp(0.6 + eta + 0.7 * noise)

    return Baseline(name, None, {"beta[{},Intercept]": 0.6, "sigma[{}]": 0.7}, {}), draw


def survival_case(
    baseline: Baseline, formula: str, rows: list[dict], truth: dict | None = None, **keys
) -> Case:
    truth = baseline.truth_of("y") | {"beta[y,x]": EFFECT} | (truth or {})
    return single(formula, baseline.family, rows, truth, **baseline.keys, **keys)


def right_censored(name: str, rng: Random, subjects: int) -> Case:
    baseline, draw = time_model(name)
    xs = [rng.gauss(0, 1) for _ in range(subjects)]
    return survival_case(
        baseline, "Surv(t, d) ~ x", [{"x": x} | observe(rng, draw(rng, EFFECT * x)) for x in xs]
    )


def interval_censored(name: str, rng: Random, subjects: int) -> Case:
    """Left, right and interval censoring, and some exact times."""
    (baseline, draw), rows = time_model(name), []
    for _ in range(subjects):
        x = rng.gauss(0, 1)
        time, looks = draw(rng, EFFECT * x), [rng.uniform(0.1, END) for _ in range(4)]
        lower = max((look for look in looks if look < time), default=None)
        upper = min((look for look in looks if look >= time), default=None)
        if upper and rng.random() < 0.2:
            lower = upper = time
        rows.append({"x": x, "lower": lower, "upper": upper})
    return survival_case(baseline, "Interval(lower, upper) ~ x", rows)


def delayed(name: str, cure: bool, rng: Random, subjects: int) -> Case:
    """Only those who are event-free at entry are seen."""
    (baseline, draw), rows = time_model(name), []
    while len(rows) < subjects:
        x, z, entry = rng.gauss(0, 1), rng.randint(0, 1), rng.choice([0, rng.uniform(0, 1.5)])
        time = math.inf if cure and rng.random() < expit(z - 1) else draw(rng, EFFECT * x)
        if time > entry:
            rows.append({"x": x, "z": z, "entry": entry} | observe(rng, time, entry))
    if not cure:
        return survival_case(baseline, "Surv(entry, t, d) ~ x", rows)
    truth = {"beta[y.cure,Intercept]": -1, "beta[y.cure,z]": 1}
    return survival_case(baseline, "Surv(entry, t, d) ~ x", rows, truth, cure="~ z")


def changing_covariate(name: str, rng: Random, subjects: int) -> Case:
    baseline, rows = BASELINES[name], []
    for subject in range(subjects):
        xs = [rng.gauss(0, 1) for _ in range(END)]
        seen = observe(rng, event_time(rng, baseline, lambda t: EFFECT * xs[int(t)]))
        for k in range(math.ceil(seen["t"])):
            last = {"t": k + 1, "d": 0} if k + 1 < seen["t"] else seen
            rows.append({"id": subject, "x": xs[k], "start": k} | last)
    case = survival_case(baseline, "Surv(start, t, d) ~ x", rows)
    case.keys["subject"] = "id"
    return case


def changing_effect(rng: Random, subjects: int) -> Case:
    baseline, rows = BASELINES["weibull"], []
    for _ in range(subjects):
        x = rng.gauss(0, 1)
        rows.append({"x": x} | observe(rng, event_time(rng, baseline, lambda t: x * (EFFECT - 0.4 * t))))
    case = survival_case(baseline, "Surv(t, d) ~ x + x:time", rows, {"beta[y,x:time]": -0.4})
    case.keys["time"] = "time"
    return case


def stratified(name: str, rng: Random, subjects: int) -> Case:
    """The second stratum's hazard is exp(-0.5) times the first's."""
    baseline, draw = time_model(name)
    rows = [{"x": rng.gauss(0, 1), "s": rng.choice("ab")} for _ in range(subjects)]
    for row in rows:
        row |= observe(rng, draw(rng, EFFECT * row["x"] - 0.5 * (row["s"] == "b")))
    if baseline.family == "piecewise":
        truth = {"log_hazard[y,s=a,2]": -1.3, "log_hazard[y,s=b,2]": -1.8}
    else:
        truth = {"shape[y,s=a]": 1.4, "shape[y,s=b]": 1.4, "beta[y,strata(s)=b]": -0.5}
    return single(
        "Surv(t, d) ~ x + strata(s)", baseline.family, rows, truth | {"beta[y,x]": EFFECT}, **baseline.keys
    )


def frailty(name: str, rng: Random, subjects: int) -> Case:
    (baseline, draw), rows = time_model(name), []
    for centre in range(subjects // 5):
        effect = rng.gauss(0, 0.7)
        for x in [rng.gauss(0, 1) for _ in range(5)]:
            rows.append({"centre": centre, "x": x} | observe(rng, draw(rng, EFFECT * x + effect)))
    return survival_case(baseline, "Surv(t, d) ~ x + (1 | centre)", rows, {"sd[centre,y.Intercept]": 0.7})


def competing(rng: Random, subjects: int) -> Case:
    first, second, rows = BASELINES["weibull"], BASELINES["piecewise"], []
    for subject in range(subjects):
        x = rng.gauss(0, 1)
        times = [event_time(rng, first, lambda t: EFFECT * x), event_time(rng, second, lambda t: -EFFECT * x)]
        seen = observe(rng, min(times))
        rows.append(
            {"id": subject, "x": x, "t": seen["t"], "cause": seen["d"] * (1 + times.index(min(times)))}
        )
    outcomes = [first.outcome("a", "Surv(t, cause == 1) ~ x"), second.outcome("b", "Surv(t, cause == 2) ~ x")]
    truth = first.truth_of("a") | second.truth_of("b") | {"beta[a,x]": EFFECT, "beta[b,x]": -EFFECT}
    return Case(outcomes, {"data.csv": rows}, truth, {"subject": "id", "competing": ["a", "b"]})


def recurrent(rng: Random, subjects: int) -> Case:
    """Recurrences until death, whose hazard shares their frailty."""
    relapse, death, spells, ends = BASELINES["weibull"], BASELINES["exponential"], [], []
    for subject in range(subjects):
        x, effect, start = rng.randint(0, 1), rng.gauss(0, 0.8), 0
        end = observe(rng, event_time(rng, death, lambda t: 0.7 * effect - 0.5))
        ends.append({"id": subject} | end)
        while start < end["t"]:
            time = event_time(rng, relapse, lambda t: 0.7 + EFFECT * x + effect, start)
            spells.append(
                {"id": subject, "x": x, "start": start, "t": min(time, end["t"]), "d": int(time < end["t"])}
            )
            start = time
    outcomes = [
        relapse.outcome("relapse", "Surv(start, t, d) ~ x + (1 | id)", "spells.csv"),
        death.outcome("death", "Surv(t, d) ~ effects(relapse)", "ends.csv"),
    ]
    truth = {"beta[relapse,Intercept]": -0.6, "beta[relapse,x]": EFFECT, "shape[relapse]": 1.4}
    truth |= {
        "sd[id,relapse.Intercept]": 0.8,
        "beta[death,Intercept]": -1.8,
        "alpha[death,effects(relapse).Intercept]": 0.7,
    }
    return Case(outcomes, {"spells.csv": spells, "ends.csv": ends}, truth, {"subject": "id"})


def illness_death(rng: Random, subjects: int) -> Case:
    baseline, well, ill = BASELINES["weibull"], [], []
    for subject in range(subjects):
        x = rng.gauss(0, 1)
        onset, death = event_time(rng, baseline, lambda t: EFFECT * x), event_time(
            rng, baseline, lambda t: -1
        )
        well.append(
            {
                "id": subject,
                "x": x,
                "t": min(onset, death, END),
                "ill": int(onset < death),
                "dead": int(death < onset),
            }
        )
        if onset < death:
            death = event_time(rng, baseline, lambda t: -EFFECT * x, onset)
            ill.append(
                {"id": subject, "x": x, "start": onset, "t": min(death, END), "dead": int(death < END)}
            )
    outcomes = [
        baseline.outcome("onset", "Surv(t, ill) ~ x", "well.csv"),
        baseline.outcome("direct", "Surv(t, dead) ~ x", "well.csv"),
        baseline.outcome("after", "Surv(start, t, dead) ~ x", "ill.csv"),
    ]
    truth = baseline.truth_of("onset") | baseline.truth_of("after") | {"beta[direct,Intercept]": -2.3}
    truth |= {"beta[onset,x]": EFFECT, "beta[direct,x]": 0, "beta[after,x]": -EFFECT}
    return Case(outcomes, {"well.csv": well, "ill.csv": ill}, truth, {"subject": "id"})


RECIPES = {}
for name in [*BASELINES, "lognormal", "loglogistic"]:
    RECIPES[f"times-{name}"] = partial(right_censored, name)
for name in ["exponential", "weibull", "gompertz", "piecewise", "spline", "lognormal", "loglogistic"]:
    RECIPES[f"interval-{name}"] = partial(interval_censored, name)
    RECIPES[f"entry-{name}"] = partial(delayed, name, False)
for name in ["weibull", "piecewise-rw1", "lognormal"]:
    RECIPES[f"cure-{name}"] = partial(delayed, name, True)
    RECIPES[f"frailty-{name}"] = partial(frailty, name)
for name in ["weibull", "piecewise-rw1"]:
    RECIPES[f"start-stop-{name}"] = partial(changing_covariate, name)
    RECIPES[f"strata-{name}"] = partial(stratified, name)
RECIPES |= {
    "changing-effect": changing_effect,
    "competing": competing,
    "recurrent": recurrent,
    "illness-death": illness_death,
}
