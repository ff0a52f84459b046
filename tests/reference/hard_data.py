"""Awkward data give the right posterior, or a message that names the cause."""

import math
import statistics
import unittest
from random import Random

from cases import events, families, joint, structures
from cases.case import changed, poisson, single
from fits import METHODS, QUANTILES, FitTest
from project import ROOT


def mixed(name: str, subjects: int = 60):
    return families.RECIPES[name](Random(5), subjects)


class HardData(FitTest):
    def check(self, case):
        return super().check(case, draws=2000)

    def assert_warns(self, case, fragment: str) -> None:
        self.assertIn(fragment, " ".join(self.fit(case, "inla")["warnings"]))

    def test_separation(self):
        for case in [structures.fixed_only("bernoulli", Random(5), 40), mixed("bernoulli", 30)]:
            rows = self.check(changed(case, y=lambda row: int(row["x"] > 0)))
            self.assertGreater(rows["beta[y,x]"]["q1"], 0)

    def test_a_variance_of_zero(self):
        rng = Random(1)
        for name, noise in [
            ("gaussian", lambda row: rng.gauss(0, 1)),
            ("poisson", lambda row: poisson(rng, 2)),
        ]:
            with self.subTest(name):
                rows = self.check(changed(mixed(name), y=noise))
                self.assertLess(rows["sd[id,y.Intercept]"]["q10"], 0.1)

    def test_a_marker_that_hardly_differs_between_subjects(self):
        model = ROOT / "tests/data/weak-marker/model.toml"
        self.assert_agreement(*(
            self.json("fit", model, "--method", method, "--quantiles", QUANTILES) for method in METHODS
        ))

    def test_an_empty_ordinal_category(self):
        rows = self.check(changed(mixed("ordinal-logit"), y=lambda row: row["y"] + (row["y"] > 2)))
        self.assertAlmostEqual(rows["cut[y,3]"]["mean"] - rows["cut[y,2]"]["mean"], 0.025, delta=0.025)

    def test_an_interval_without_events(self):
        case = events.RECIPES["times-piecewise"](Random(5), 100)
        rows = self.check(changed(case, d=lambda row: 0 if 1 < row["t"] <= 2 else row["d"]))
        self.assertLess(rows["log_hazard[y,2]"]["q99"], rows["log_hazard[y,1]"]["q1"])

    def test_no_events(self):
        for name in ["times-exponential", "times-weibull", "times-piecewise-rw1"]:
            with self.subTest(name):
                case = changed(events.RECIPES[name](Random(5), 60), d=lambda row: 0)
                self.assert_warns(case, "has no events")
                self.check(case)

    def test_counts_in_the_millions(self):
        for family, spread in [("poisson", math.sqrt), ("negbinomial", lambda mean: mean / 10)]:
            with self.subTest(family):
                rng = Random(5)
                effects = [rng.gauss(0, 0.5) for _ in range(40)]
                rows = [{"id": i % 40, "x": rng.gauss(0, 1)} for i in range(160)]
                for row in rows:
                    mean = 3e6 * math.exp(effects[row["id"]] + 0.3 * row["x"])
                    row["y"] = round(rng.gauss(mean, spread(mean)))
                self.check(
                    single("y ~ x + (1 | id)", family, rows, {"beta[y,x]": 0.3, "sd[id,y.Intercept]": 0.5})
                )

    def test_three_subjects(self):
        for name in ["gaussian", "poisson", "bernoulli"]:
            with self.subTest(name):
                self.check(mixed(name, 3))
        self.check(joint.RECIPES["joint-exponential"](Random(5), 3))

    def test_one_visit_per_subject(self):
        for name in ["gaussian", "bernoulli", "poisson"]:
            with self.subTest(name):
                case = mixed(name, 150)
                case.tables["data.csv"] = case.tables["data.csv"][:: families.VISITS]
                if name == "poisson":  # whose noise is known, so that the effects are overdispersion
                    self.check(case)
                else:
                    self.assert_warns(case, "more than one row")

    def test_a_level_for_every_row(self):
        """Only the sum of the two variances is known, and it is the variance within subjects."""
        rng = Random(5)
        rows = [{"id": i // 4, "row": i, "y": math.sin(i // 4) + rng.gauss(0, 0.5)} for i in range(48)]
        within = statistics.mean(statistics.variance(r["y"] for r in rows[i : i + 4]) for i in range(0, 48, 4))
        case = single("y ~ (1 | id) + (1 | row)", "gaussian", rows, {})
        case.keys["subject"] = "id"
        total = self.fit(case, "inla", "--quantity", "sigma2[y] + var[row,y.Intercept]")["parameters"][-1]
        self.assertAlmostEqual(total["q50"], within, delta=0.5 * total["sd"])
        self.assertAlmostEqual(total["sd"] / total["mean"], math.sqrt(2 / 36), delta=0.06)

    def test_a_frailty_for_every_accelerated_time(self):
        """However the spread is shared out, the location is known about as well as a mean is."""
        rng = Random(5)
        logs = [rng.gauss(0, 1) for _ in range(15)]
        rows = [{"id": i, "t": math.exp(log)} for i, log in enumerate(logs)]
        row = self.summaries(single("Surv(t) ~ (1 | id)", "loglogistic", rows, {}), "inla")["beta[y,Intercept]"]
        self.assertAlmostEqual(row["sd"] / (statistics.stdev(logs) / math.sqrt(15)), 1.1, delta=0.2)

    def test_a_random_slope_on_calendar_years(self):
        case = structures.slopes("gaussian", "|", Random(5), 60)
        self.assert_warns(changed(case, time=lambda row: row["time"] + 2015), "Centre")

    def test_one_gross_outlier(self):
        for name, outlier in [
            ("gaussian", 1e4),
            ("student", 1e6),
            ("poisson", 1e5),
            ("negbinomial", 1e5),
            ("gamma", 1e6),
        ]:
            with self.subTest(name):
                case = changed(mixed(name))
                case.tables["data.csv"][7]["y"] = outlier
                self.check(case)


if __name__ == "__main__":
    unittest.main()
