"""Basket trials, against a sum over every pattern of exchangeability."""

import itertools
import math
import unittest
from collections.abc import Callable
from functools import cache
from random import Random

from cases import baskets
from cases.case import NORMAL, Case, expit, single
from fits import METHODS, FitTest

PRIORS = {
    "mu": "normal(0, 1)",
    "tau": "half_normal(0.5)",
    "nex": "normal(0, 1.5)",
    "nex[y,3]": "normal(1, 1)",
}
OWN = [(0, 1.5)] * 3 + [(1, 1)]
NODES = [(k / 8, NORMAL.pdf(k / 8) / 8) for k in range(-40, 41)]


def moments(likelihood: Callable[[int], float], mean: float, sd: float) -> list[float]:
    """The integrals of 1, theta and theta^2 against a normal prior. `likelihood` takes thousandths."""
    total = first = second = 0
    for z, weight in NODES:
        theta = mean + sd * z
        mass = weight * likelihood(round(1000 * theta))
        total, first, second = total + mass, first + mass * theta, second + mass * theta * theta
    return [total, first, second]


class Enumeration:
    """The posterior of four baskets under PRIORS, on a grid of mu and tau."""

    def __init__(self, likelihoods: list[Callable[[float], float]]):
        tabled = [cache(lambda k, f=f: f(k / 1000)) for f in likelihoods]
        self.own = [moments(f, *prior) for f, prior in zip(tabled, OWN)]
        grid = itertools.product([k / 6 for k in range(-27, 28)], [(k + 0.5) / 8 for k in range(20)])
        self.points = [(mu, tau, [moments(f, mu, tau) for f in tabled]) for mu, tau in grid]

    def posterior(self, chances: list[float]) -> dict[str, tuple[float, float]]:
        names = ["mu[y]", "tau[y]", *(f"{head}[y,{j}]" for head in ["theta", "ex"] for j in range(4))]
        total, sums = 0, [[0, 0] for _ in names]
        for (mu, tau, shared), pattern in itertools.product(self.points, itertools.product([0, 1], repeat=4)):
            parts = [shared[j] if ex else self.own[j] for j, ex in enumerate(pattern)]
            weight = NORMAL.pdf(mu) * NORMAL.pdf(tau / 0.5)
            weight *= math.prod(
                part[0] * (p if ex else 1 - p) for part, p, ex in zip(parts, chances, pattern)
            )
            if weight == 0:
                continue
            total += weight
            values = [
                (mu, mu**2),
                (tau, tau**2),
                *((m1 / m0, m2 / m0) for m0, m1, m2 in parts),
                *zip(pattern, pattern),
            ]
            for sum_, (first, second) in zip(sums, values):
                sum_[0] += weight * first
                sum_[1] += weight * second
        return {
            name: (a / total, math.sqrt(max(b / total - (a / total) ** 2, 0)))
            for name, (a, b) in zip(names, sums)
        }


class Exnex(FitTest):
    def check_enumeration(self, case: Case, enumeration: Enumeration) -> None:
        settings = [
            ({"ex": "bernoulli(0.5)", "ex[y,0]": "bernoulli(0.8)"}, [0.8, 0.5, 0.5, 0.5]),
            ({"ex": "fixed(1)"}, [1] * 4),
            ({"ex": "fixed(0)"}, [0] * 4),
        ]
        fixed = case.priors
        for priors, chances in settings:
            case.priors, expected = fixed | PRIORS | priors, enumeration.posterior(chances)
            for method in METHODS:
                with self.subTest(priors["ex"], method=method):
                    rows = self.summaries(case, method, "--draws", "2000")
                    for name, (mean, sd) in expected.items():
                        if name.startswith("ex"):
                            self.assertAlmostEqual(rows[name]["mean"], mean, delta=0.02, msg=name)
                        else:
                            self.assert_moments(rows[name], mean, sd, error=0.05)

    def test_binomial_baskets_one_without_responders(self):
        counts = [(4, 8), (5, 9), (0, 10), (9, 2)]
        rows = [{"basket": j, "yes": yes, "no": no} for j, (yes, no) in enumerate(counts)]
        likelihoods = [lambda x, yes=yes, no=no: expit(x) ** yes * expit(-x) ** no for yes, no in counts]
        self.check_enumeration(
            single("cbind(yes, no) ~ exnex(basket)", "binomial", rows), Enumeration(likelihoods)
        )

    def test_survival_with_a_basket_of_one_and_one_without_events(self):
        spells = [
            [(0.6, 1), (1.1, 1), (2, 0), (0.4, 1)],
            [(1.3, 1)],
            [(1, 0), (2, 0), (3, 0)],
            [(5, 1), (8, 1), (9, 0), (4, 1)],
        ]
        rows = [{"basket": j, "t": t, "d": d} for j, own in enumerate(spells) for t, d in own]

        def likelihood(own):
            return lambda x: math.prod(
                (NORMAL.pdf if d else NORMAL.cdf)((x - math.log(t)) / 0.8) + 1e-70 for t, d in own
            )

        case = single("Surv(t, d) ~ exnex(basket)", "lognormal", rows)
        case.priors = {"sigma": "fixed(0.8)"}
        self.check_enumeration(case, Enumeration([likelihood(own) for own in spells]))

    def test_families_with_a_covariate(self):
        for name, recipe in baskets.RECIPES.items():
            with self.subTest(name):
                self.check(recipe(Random(name), 100), draws=2000)

    def test_fifty_baskets(self):
        for name in ["bernoulli", "lognormal"]:
            with self.subTest(name):
                self.check(baskets.baskets(name, 50, Random(5), 500), draws=1000)

    def test_the_exnexsurv_preset(self):
        case = baskets.baskets("lognormal", 5, Random(5), 100)
        case.keys["default_priors"] = "exnexsurv"
        self.check(case, draws=2000)


if __name__ == "__main__":
    unittest.main()
