"""What the commands print and write."""

import csv
import math
import statistics
import unittest
from xml.etree import ElementTree

from project import INTERCEPT, MEAN, MODEL, PBC, SD, ProgramTest, by_name

STATISTICS = ["name", "mean", "sd", "q2.5", "q50", "q97.5"]


class Fit(ProgramTest):
    def test_inla_matches_the_closed_form(self):
        quantities = [f"exp({INTERCEPT})", f"{INTERCEPT} > 2.5"]
        fit = self.json("fit", "model.toml", *(f"--quantity={text}" for text in quantities))
        self.assertEqual((fit["method"], fit["warnings"]), ("inla", []))
        rows = by_name(fit["parameters"])
        self.assertEqual(list(rows), [INTERCEPT, "sigma[y]", *quantities])
        self.assertEqual(list(rows[INTERCEPT]), [*STATISTICS, "mode", "inla_error"])
        self.assertLess(rows[INTERCEPT]["inla_error"], 0.03)
        self.assertAlmostEqual(rows[INTERCEPT]["mean"], MEAN, delta=0.01 * SD)
        self.assertAlmostEqual(rows[INTERCEPT]["sd"], SD, delta=0.01 * SD)
        self.assertAlmostEqual(rows[quantities[0]]["mean"], math.exp(MEAN + SD**2 / 2), delta=0.04)
        tail = 1 - statistics.NormalDist(MEAN, SD).cdf(2.5)
        self.assertAlmostEqual(rows[quantities[1]]["mean"], tail, delta=0.004)

    def test_mcmc_matches_the_closed_form_and_a_fixed_parameter_is_quiet(self):
        fit = self.json("fit", "model.toml", "--method", "mcmc")
        self.assertEqual(fit["warnings"], [])
        mean, sigma = fit["parameters"]
        self.assertEqual(list(mean), [*STATISTICS, "mcse_mean", "ess_bulk", "ess_tail", "rhat"])
        self.assertAlmostEqual(mean["mean"], MEAN, delta=4 * mean["mcse_mean"])
        self.assertEqual((sigma["mean"], sigma["sd"], sigma["rhat"]), (1, 0, None))

    def test_short_chains_warn_on_standard_error(self):
        done = self.tenon("fit", "model.toml", "--method", "mcmc", "--draws", "20")
        self.assertIn("warning: The effective sample size is below 400", done.stderr)
        self.assertNotIn("effective sample size", done.stdout)
        self.assertIn("normal(0, 1)", done.stdout)

    def test_the_model_files_quantities_serve_other_ones(self):
        (self.folder / "model.toml").write_text(f'{MODEL}[quantities]\nratio = "exp({INTERCEPT})"\n')
        rows = by_name(self.json("fit", "model.toml", "--quantity", "log(ratio)")["parameters"])
        self.assertAlmostEqual(rows["log(ratio)"]["mean"], rows[INTERCEPT]["mean"], places=9)
        self.assertAlmostEqual(rows["ratio"]["q50"], math.exp(rows[INTERCEPT]["q50"]), places=9)

    def test_draws_read_back_exactly(self):
        options = ["--method", "mcmc", "--chains", "3", "--draws", "11", "--quantiles", "0.5"]
        fit = self.json("fit", "model.toml", *options, "--draws-csv", "draws.csv")
        with open(self.folder / "draws.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(list(rows[0]), ["chain", "draw", INTERCEPT, "sigma[y]"])
        self.assertEqual((len(rows), rows[-1]["chain"], rows[-1]["draw"]), (33, "3", "11"))
        median = statistics.median(float(row[INTERCEPT]) for row in rows)
        self.assertEqual(median, fit["parameters"][0]["q50"])

    def test_effects_and_fitted_values_match_the_closed_form(self):
        # With all else fixed, a group's effect is normal, with mean sum(y) / (n + 1).
        (self.folder / "data.csv").write_text("y,g\n6,=b\n1,a\n2,a\n")
        model = MODEL.replace("y ~ 1", "y ~ 1 + (1 | g)").replace("normal(0, 1)", "normal(10, 1e-3)")
        (self.folder / "model.toml").write_text(model + 'sd = "fixed(1)"\n')
        expected = {"=b": (-2, 2**-0.5), "a": (-17 / 3, 3**-0.5)}
        for method in ("inla", "mcmc"):
            fit = self.json("fit", "model.toml", "--method", method, "--show=effects", "--show=fitted")
            effects = by_name(fit["effects"])
            means = [row for row in fit["fitted"] if row["kind"] == "mean"]
            self.assertEqual([row["row"] for row in means], [2, 3, 4])
            for row, level in zip(means, ["=b", "a", "a"]):
                mean, sd = expected[level]
                self.assertAlmostEqual(effects[f"b[g,{level},y.Intercept]"]["mean"], mean, delta=0.1 * sd)
                self.assertAlmostEqual(row["mean"], 10 + mean, delta=0.1 * sd)
                self.assertAlmostEqual(row["sd"], sd, delta=0.1 * sd)

    def test_files_hold_the_page_a_table_and_a_figure(self):
        files = ["--html", "page.html", "--csv", "fitted=a=b.csv", "--svg", "density_plot=density.svg"]
        done = self.tenon("fit", "model.toml", "--method", "mcmc", "--draws", "20", *files)
        self.assertNotIn("fitted", done.stdout)
        self.assertIn("effective sample size", self.read("page.html"))
        self.assertIn("<svg", self.read("page.html"))
        self.assertTrue(self.read("a=b.csv").startswith("outcome,kind,row,"))
        self.assertTrue(ElementTree.fromstring(self.read("density.svg")).tag.endswith("svg"))


class Compare(ProgramTest):
    def test_differences_follow_from_the_two_rows(self):
        row, fixed = self.json("compare", "model.toml")["parameters"]
        inla, mcmc = row["inla"], row["mcmc"]
        self.assertEqual([row["name"], inla["name"], mcmc["name"]], [INTERCEPT] * 3)
        difference = inla["mean"] - mcmc["mean"]
        self.assertEqual(row["difference"], difference)
        self.assertAlmostEqual(row["difference_in_mcse"], difference / mcmc["mcse_mean"])
        self.assertAlmostEqual(row["scaled_difference"], abs(difference) / math.hypot(inla["sd"], mcmc["sd"]))
        self.assertEqual((fixed["difference"], fixed["scaled_difference"]), (0, None))

    def test_bad_chains_are_the_first_finding(self):
        findings = self.json("compare", "model.toml", "--draws", "20")["findings"]
        self.assertIn("fail their diagnostics", findings[0])


class Check(ProgramTest):
    def test_counts_match_the_files(self):
        report = self.json("check", PBC)
        counts = [(row["rows"], row["subjects"], row["events"]) for row in report["outcomes"]]
        self.assertEqual(counts, [(1945, 312, None), (312, 312, 140)])
        self.assertIn("alpha[death,value(bili)]", by_name(report["parameters"]))


if __name__ == "__main__":
    unittest.main()
