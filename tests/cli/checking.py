"""Diagnosing, comparing with other programs, and choosing between models."""

import math
import unittest
from statistics import NormalDist

from project import INTERCEPT, MEAN, MODEL, SD, ProgramTest, by_name


class Diagnosing(ProgramTest):
    def test_written_draws_give_the_fits_diagnostics(self):
        fit = self.json("fit", "model.toml", "--method", "mcmc", "--draws-csv", "draws.csv")
        for source in ("draws.csv", "model.toml"):
            row = by_name(self.json("diagnose", source)["parameters"])[INTERCEPT]
            for column, value in by_name(fit["parameters"])[INTERCEPT].items():
                self.assertEqual(row[column], value)
        self.refused("is the input file", "diagnose", "draws.csv", "--html", "draws.csv")
        self.refused("no other file", "diagnose", "draws.csv", "model.toml")

    def test_chains_in_separate_files_that_disagree_warn(self):
        for chain, centre in enumerate((0, 10)):
            self.write(f"{chain}.txt", "mu\n" + "".join(f"{centre + math.sin(k * k)}\n" for k in range(100)))
        self.assertIn("R-hat", self.tenon("diagnose", "0.txt", "1.txt").stderr)

    def test_each_seed_gives_the_mean_of_its_own_fit(self):
        means = by_name(self.json("seeds", "model.toml", "--seeds", "2", "--seed", "7")["means"])
        alone = self.json("fit", "model.toml", "--method", "mcmc", "--seed", "8")
        self.assertEqual(means[INTERCEPT]["seed8"], alone["parameters"][0]["mean"])

    def test_another_prior_shifts_the_mean_as_the_closed_form_does(self):
        report = self.json("sensitivity", "model.toml", "--prior", "beta = normal(0, 0.5)")
        self.assertAlmostEqual(report["parameters"][0]["prior1"]["shift"], 10 / 8 - MEAN, delta=0.01 * SD)
        self.refused("alternatives", "sensitivity", "model.toml")
        self.refused("normal", "sensitivity", "model.toml", "--prior", "beta = normel(0, 1)")

    def test_replicates_show_a_prior_that_fights_the_data(self):
        self.write("model.toml", MODEL.replace("normal(0, 1)", "normal(-20, 0.1)"))
        report = self.json("ppc", "model.toml", "--replicates", "50", "--html", "page.html")
        mean = next(row for row in report["statistics"] if row["statistic"] == "mean")
        self.assertEqual(mean["observed"], 2.5)
        self.assertIn("<svg", self.read("page.html"))


class Comparing(ProgramTest):
    def test_bare_summaries_under_other_names(self):
        self.write("theirs.csv", "name,mean,sd,mcse_mean\nmu,2.1,0.5,0.02\n")
        self.write("names.txt", f"mu = {INTERCEPT}\n")
        for naming in (["--rename", f"mu={INTERCEPT}"], ["--names", "names.txt"]):
            row = self.json("compare", "model.toml", "--against", "theirs.csv", *naming)["parameters"][0]
            self.assertAlmostEqual(row["difference_in_mcse"], -5, delta=0.2)
            self.assertAlmostEqual(row["scaled_difference"], 0.1 / math.hypot(SD, 0.5), delta=0.01)
        self.refused("is the input file", "diagnose", "theirs.csv", "--names", "names.txt", "--html", "names.txt")
        self.refused("absent.txt", "diagnose", "theirs.csv", "--names", "absent.txt")

    def test_the_tolerance_sets_the_exit_status_and_the_report_still_comes(self):
        self.tenon("compare", "model.toml", "--tolerance", "0.2")
        for options in (["--tolerance", "1e-9"], ["--tolerance", "5", "--draws", "20"]):
            done = self.tenon("compare", "model.toml", *options, status=1)
            self.assertIn("tolerance", done.stderr)
            self.assertIn(INTERCEPT, done.stdout)
        self.refused("tolerance", "compare", "model.toml", "--tolerance", "tight")

    def test_stability_is_a_further_part(self):
        self.assertIn("stability", self.json("compare", "model.toml", "--stability"))

    def test_another_posterior_is_refused(self):
        self.write("other.toml", MODEL.replace("normal(0, 1)", "normal(0, 2)"))
        self.refused("priors differ", "compare", "model.toml", "--against", "other.toml")


class Choosing(ProgramTest):
    def test_criteria_match_the_closed_forms(self):
        self.write("worse.toml", MODEL.replace("normal(0, 1)", "normal(-3, 0.2)"))
        self.tenon("fit", "model.toml", "--save", "a.fit", "--keep-data")
        best, other = self.json("choose", "worse.toml", "a.fit")["criteria"]
        self.assertEqual((best["model"], other["model"]), ("a.fit", "worse.toml"))
        evidence = -2 * math.log(2 * math.pi) - math.log(5) / 2 - 5
        left_out = sum(math.log(NormalDist((10 - y) / 4, 1.25**0.5).pdf(y)) for y in (1, 2, 3, 4))
        self.assertAlmostEqual(best["log_marginal_likelihood"], evidence, delta=0.01)
        self.assertAlmostEqual(best["elpd_loo"], left_out, delta=0.1)

    def test_other_data_are_refused(self):
        self.tenon("fit", "model.toml", "--save", "a.fit", "--keep-data")
        self.write("data.csv", "y\n1\n2\n3\n5\n")
        self.refused("data", "choose", "model.toml", "a.fit")


if __name__ == "__main__":
    unittest.main()
