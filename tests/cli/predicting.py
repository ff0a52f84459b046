"""Predictions and scores, of a joint model whose parameters are known."""

import math
import unittest

from project import ProgramTest

# The hazard is 1/2 in arm a and 1/4 in arm b. Given n visits, a subject's effect is normal, with
# mean sum(y) / (n + 1) and variance 1 / (n + 1).
MODEL = """
subject = "id"
time = "time"

[[outcome]]
name = "y"
data = "visits.csv"
formula = "y ~ 1 + (1 | id)"
family = "gaussian"

[[outcome]]
name = "death"
data = "patients.csv"
formula = "Surv(years, dead) ~ arm"
family = "exponential"

[priors]
"beta[y]" = "normal(0, 1e-4)"
"beta[death]" = "fixed(-log(2))"
sigma = "fixed(1)"
sd = "fixed(1)"
"""


class Saved(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("model.toml", MODEL)
        self.write("visits.csv", "id,time,y\n1,0,1\n1,0.5,2\n2,0,-1\n3,0,0.5\n4,0,0\n")
        self.write("patients.csv", "id,years,dead,arm\n1,2,1,a\n2,3,1,a\n3,5,1,b\n4,6,0,b\n")
        self.write("new.csv", "id,time,y,arm\nAnn,0,4,b\nAnn,1,2,b\n")
        self.tenon("fit", "model.toml", "--save", "a.fit")


class Predicting(Saved):
    def test_a_new_subject_matches_the_closed_form(self):
        for noise, variance in (([], 1 / 3), (["--noise"], 4 / 3)):
            asked = ["--data", "y=new.csv", "--times", "1,3", "--draws", "16384", *noise]
            rows = self.json("predict", "a.fit", *asked)["predictions"]
            self.assertEqual(list(rows[0]), ["subject", "outcome", "kind", "time", "mean", "sd", "q2.5", "q50", "q97.5", "from"])
            found = {(row["subject"], row["kind"], row["time"]): row for row in rows}
            self.assertEqual(found["Ann", "survival", 1]["mean"], 1)
            self.assertAlmostEqual(found["Ann", "survival", 3]["mean"], math.exp(-2 / 4))
            self.assertAlmostEqual(found["Ann", "mean", 3]["mean"], 2, delta=0.05)
            self.assertAlmostEqual(found["Ann", "mean", 3]["sd"], variance**0.5, delta=0.05)

    def test_a_saved_fit_predicts_as_the_fresh_one(self):
        asked = ["--data", "y=new.csv", "--data", "death=new.csv", "--horizon", "5"]
        fresh, saved = (self.json("predict", fit, *asked)["predictions"] for fit in ("model.toml", "a.fit"))
        self.assertEqual(saved, fresh)
        self.assertEqual(len(saved), 2 * 50)

    def test_arms_are_contrasted(self):
        report = self.json("predict", "a.fit", "--by", "arm", "--horizon", "4", "--html", "page.html")
        median = next(row for row in report["contrasts"] if row["measure"] == "median")
        self.assertAlmostEqual(abs(median["mean"]), 2 * math.log(2), delta=0.01)
        self.assertIn("<svg", self.read("page.html"))

    def test_bad_input(self):
        self.write("bad.csv", "id,time,y,arm\nAnn,0,4,c\n")
        self.refused("bad.csv, line 2", "predict", "a.fit", "--data", "y=bad.csv")
        self.refused("OUTCOME=FILE", "predict", "a.fit", "--data", "new.csv")
        self.refused('"death"', "predict", "a.fit", "--data", "daeth=new.csv")
        self.refused("absent.csv", "predict", "a.fit", "--data", "y=absent.csv")
        self.refused("data", "predict", "a.fit")
        new = ["predict", "a.fit", "--data", "y=new.csv"]
        self.refused("horizon", *new, "--horizon", "3", "--times", "2")
        self.refused("horizon", *new, "--from", "3", "--horizon", "2")
        self.refused("is the input file", *new, "--csv", "predictions=new.csv")
        self.refused("twice", "predict", "a.fit", "--by", "arm", "--level", "a", "--level", "a")
        self.refused("thresholds", "predict", "a.fit", "--by", "arm", "--measure", "rmst")
        self.refused("keep_effects", "summary", "a.fit", "--show", "effects")

    def test_text_where_numbers_were_fitted_is_placed(self):
        self.write("patients.csv", "id,years,dead,arm\n1,2,1,0\n2,3,1,0\n3,5,1,1\n4,6,0,1\n")
        self.refused('new.csv, line 2, column "arm": "b"', "predict", "model.toml", "--data", "y=new.csv")
        self.refused('"b" is not a number', "predict", "model.toml", "--at", "arm=b")

    def test_settings_that_change_nothing_are_named(self):
        outcome = '[[outcome]]\nname = "y"\ndata = "patients.csv"\nformula = "{} ~ 1"\nfamily = "{}"\n'
        self.write("model.toml", outcome.format("Surv(years, dead)", "exponential"))
        self.assertIn("for trajectories", self.tenon("predict", "model.toml", "--noise").stderr)
        self.write("model.toml", outcome.format("arm", "binomial"))
        done = self.tenon("predict", "model.toml", "--population", "--times", "1,2")
        self.assertIn("times that were given did nothing", done.stderr)
        self.assertIn('from 0: "a" and "b"', done.stdout)

    def test_a_transformed_response_is_named(self):
        self.write("model.toml", MODEL.replace("y ~", "exp(y) ~"))
        shown = self.tenon("predict", "model.toml", "--subject", "1", "--svg", "predictions_plot=a.svg")
        self.assertIn("those of exp(y)", shown.stdout)
        self.assertIn(">exp(y)<", self.read("a.svg"))


class Scoring(Saved):
    def test_scores_match_a_hand_calculation(self):
        # In (1, 4] both subjects of arm a die, and neither of arm b does.
        brier = (math.exp(-3 / 2) ** 2 + (1 - math.exp(-3 / 4)) ** 2) / 2
        window = ["--from", "1", "--horizon", "4"]
        for source in (["model.toml"], ["a.fit", "--data", "y=visits.csv", "--data", "death=patients.csv"]):
            scores = {row["score"]: row["estimate"] for row in self.json("score", *source, *window)["scores"]}
            self.assertEqual(scores["auc"], 1)
            self.assertAlmostEqual(scores["brier"], brier)
        self.refused("horizon", "score", "model.toml", "--from", "1")
        self.assertIn("No measurements of y", self.tenon("score", "a.fit", "--data", "death=patients.csv", *window).stderr)


if __name__ == "__main__":
    unittest.main()
