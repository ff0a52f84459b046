"""What must not matter: the order of rows, the number of threads, and units."""

import math
import unittest
from random import Random

from cases import baskets, events, families, joint, structures
from cases.case import changed
from fits import METHODS, FitTest

RECIPES = families.RECIPES | structures.RECIPES | events.RECIPES | joint.RECIPES | baskets.RECIPES
YEAR = 365.25


class Invariance(FitTest):
    def test_row_order_and_threads_change_no_digit(self):
        names = ["fixed-poisson", "ordinal-logit", "crossed-poisson", "nested-gaussian", "interval-weibull"]
        for name in [*names, "recurrent", "joint-value", "baskets-lognormal"]:
            for method in METHODS:
                with self.subTest(name, method=method):
                    case = RECIPES[name](Random(name), 300 if method == "inla" else 80)
                    options = ["--draws", "50", "--warmup", "50", "--threads"]
                    first = self.summaries(case, method, *options, "1")
                    self.assertEqual(self.summaries(case, method, *options, "3"), first)
                    for rows in case.tables.values():
                        Random(1).shuffle(rows)
                    self.assertEqual(self.summaries(case, method, *options, "2"), first)

    def assert_same(self, first, second, prefixes: tuple[str, ...], scale: float = 1, options=()) -> None:
        """The second case's parameters are the first's times `scale`, to 0.02 sd."""
        expected, found = (self.summaries(case, "inla", *options) for case in [first, second])
        for name in filter(lambda name: name.startswith(prefixes), expected):
            self.assert_moments(
                found[name], scale * expected[name]["mean"], scale * expected[name]["sd"], error=0.02
            )

    def test_days_against_years(self):
        for family in ["exponential", "weibull", "gompertz", "piecewise", "spline"]:
            with self.subTest(family):
                years = RECIPES["joint-exponential"](Random(1), 100)
                years.outcomes[1]["family"] = family
                days = changed(years, t=lambda row: row["t"] * YEAR, time=lambda row: row["time"] * YEAR)
                self.assert_same(years, days, ("alpha", "beta[e,arm]", "cor"))

    def test_baskets_in_days_and_with_a_covariate_far_from_zero(self):
        for name in ["baskets-lognormal", "baskets-weibull"]:
            with self.subTest(name):
                case = RECIPES[name](Random(1), 100)
                for other in [
                    changed(case, t=lambda row: row["t"] * YEAR),
                    changed(case, x=lambda row: row["x"] + 2015),
                ]:
                    self.assert_same(
                        case, other, ("ex", "tau", "beta"), options=["--inla-tolerance", "0.003"]
                    )

    def test_responses_near_a_million_or_a_millionth(self):
        case = RECIPES["slopes-gaussian"](Random(1), 60)
        spreads = ("beta[y,time]", "sigma", "sd")
        self.assert_same(case, changed(case, y=lambda row: row["y"] + 1e6), spreads)
        self.assert_same(case, changed(case, y=lambda row: row["y"] * 1e-6), spreads, scale=1e-6)
        marker = RECIPES["joint-exponential"](Random(1), 100)
        self.assert_same(marker, changed(marker, y=lambda row: row["y"] + 1e6), ("alpha", *spreads))

    def test_calendar_years_as_a_covariate(self):
        for name in ["poisson", "ordinal-logit", "lognormal-hurdle", "times-weibull", "times-piecewise-rw1"]:
            with self.subTest(name):
                case = RECIPES[name](Random(1), 100)
                self.assert_same(
                    case, changed(case, x=lambda row: row["x"] + 2015), ("beta[y,x]", "sd", "shape")
                )

    def test_a_lognormal_is_a_gaussian_of_logs(self):
        case = RECIPES["lognormal"](Random(1), 60)
        logs = changed(case, y=lambda row: math.log(row["y"]))
        logs.outcomes = [case.outcomes[0] | {"family": "gaussian"}]
        self.assert_same(case, logs, ("beta", "sigma", "sd"))


if __name__ == "__main__":
    unittest.main()
