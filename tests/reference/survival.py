"""On every baseline, kind of censoring and association, the engines agree and recover the truth."""

import csv
import unittest
from random import Random

from cases import events, joint
from fits import METHODS, FitTest, by_name
from project import PBC, ROOT


class Survival(FitTest):
    def test_event_times(self):
        self.check_recipes(events.RECIPES, 250)

    def test_joint_models(self):
        self.check_recipes(joint.RECIPES, 150)

    def test_trajectories_in_over_a_hundred_clusters(self):
        self.check(joint.joint(joint.VALUE, "exponential", Random(5), 360, per_centre=3))

    def test_an_association_has_opposite_signs_in_two_arms(self):
        case = joint.RECIPES["joint-opposite"](Random(5), 200)
        first, second = "alpha[e,value(y)]", "alpha[e,value(y)] + alpha[e,value(y):arm]"
        for method in METHODS:
            rows = self.summaries(case, method, "--quantity", second, "--draws", "250")
            self.assertGreater(rows[first]["q2.5"], 0)
            self.assertLess(rows[second]["q97.5"], 0)

    def test_the_inlajoint_preset(self):
        case = joint.RECIPES["joint-exponential"](Random(5), 150)
        case.outcomes[1]["family"] = "piecewise"
        del case.truth["beta[e,Intercept]"]
        case.keys["default_priors"] = "inlajoint"
        self.assertEqual(sum(name.startswith("log_hazard") for name in self.check(case)), 15)

    def test_pbc_against_long_runs_of_stan(self):
        with open(ROOT / "tests/data/pbc/reference.csv") as file:
            reference = list(csv.DictReader(file))
        for method in METHODS:
            fit = self.json("fit", PBC, "--method", method)
            self.assertEqual(fit["warnings"], [])
            rows = by_name(fit["parameters"])
            self.assertCountEqual(rows, [expected["name"] for expected in reference])
            for expected in reference:
                row, sd = rows[expected["name"]], float(expected["sd"])
                self.assert_moments(row, float(expected["mean"]), sd, error=0.05)
                for quantile in ["q2.5", "q97.5"]:
                    self.assertAlmostEqual(
                        row[quantile], float(expected[quantile]), delta=0.25 * sd, msg=row["name"]
                    )


if __name__ == "__main__":
    unittest.main()
