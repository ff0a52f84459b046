"""Fits that are saved, and used in another process."""

import unittest

from project import INTERCEPT, MEAN, MODEL, SD, ProgramTest, by_name

MCMC = ["--method", "mcmc"]


class Saving(ProgramTest):
    def test_a_saved_fit_needs_no_data_to_give_the_same_summary(self):
        asked = ["--quantity", f"{INTERCEPT}^2", "--quantiles", "0.1,0.9"]
        methods = ("inla", "mcmc")
        fits = [self.json("fit", "model.toml", "--method", m, "--save", m, *asked) for m in methods]
        comparison = self.json("compare", "model.toml")
        (self.folder / "data.csv").unlink()
        self.assertEqual([self.json("summary", method, *asked) for method in methods], fits)
        self.assertEqual(self.json("compare", "inla", "--against", "mcmc")["parameters"], comparison["parameters"])
        self.tenon("summary", "inla", "--html", "page.html")
        self.assertIn("<svg", self.read("page.html"))

    def test_effects_are_saved_on_request(self):
        self.write("data.csv", "y,g\n6,b\n1,a\n2,a\n")
        self.write("model.toml", MODEL.replace("y ~ 1", "y ~ 1 + (1 | g)"))
        self.tenon("fit", "model.toml", "--save", "a.fit", "--keep-data", "--keep-effects")
        fresh, saved = (self.json("summary", fit, "--show", "effects") for fit in ("model.toml", "a.fit"))
        self.assertEqual(saved["effects"], fresh["effects"])

    def test_a_damaged_file_is_bad_input(self):
        self.tenon("fit", "model.toml", "--save", "a.fit")
        whole = (self.folder / "a.fit").read_bytes()
        for damaged in (b"", whole[:-1], whole[:100] + bytes([whole[100] ^ 1]) + whole[101:], b"y\n1\n"):
            (self.folder / "b.fit").write_bytes(damaged)
            self.refused("b.fit", "summary", "b.fit")
        self.refused("absent.fit", "summary", "absent.fit")
        self.refused("is the input file", "summary", "a.fit", "--html", "a.fit")
        self.refused("--against", "compare", "a.fit")

    def test_a_saved_fit_keeps_its_settings_and_says_so(self):
        self.tenon("fit", "model.toml", "--save", "a.fit")
        self.assertIn("--method did nothing", self.tenon("summary", "a.fit", *MCMC).stderr)
        self.assertEqual(self.tenon("summary", "model.toml", *MCMC).stderr, "")

    def test_an_option_without_effect_is_named(self):
        self.tenon("fit", "model.toml", *MCMC, "--save", "a.fit", "--keep-data")
        for *command, option, value in (
            ("fit", "model.toml", "--chains", "2"),
            ("fit", "model.toml", "--until-ess", "100"),
            ("fit", "model.toml", *MCMC, "--inla-tolerance", "0.1"),
            ("fit", "model.toml", *MCMC, "--max-draws", "2000"),
            ("compare", "model.toml", "--method", "inla"),
            ("compare", "model.toml", "--rename", "a=b"),
            ("compare", "model.toml", "--against", "a.fit", "--draws", "50"),
            ("choose", "a.fit", "--seed", "2"),
        ):
            self.assertIn(f"{option} did nothing", self.tenon(*command, option, value).stderr)
        for command in (
            ("compare", "model.toml", "--chains", "2", "--inla-tolerance", "0.1"),
            ("extend", "a.fit", "--until-ess", "100", "--max-draws", "5000"),
            ("seeds", "a.fit", "--seeds", "2", "--seed", "7"),
        ):
            self.assertNotIn("did nothing", self.tenon(*command).stderr)

    def test_what_needs_the_data_says_how_to_keep_them(self):
        self.tenon("fit", "model.toml", *MCMC, "--save", "a.fit")
        for command in ("extend", "seeds", "ppc", "choose"):
            self.refused("keep", command, "a.fit")
        self.refused("keep", "sensitivity", "a.fit", "--prior", "beta = normal(0, 2)")


class Extending(ProgramTest):
    def test_two_halves_equal_the_whole(self):
        self.tenon("fit", "model.toml", *MCMC, "--draws", "1000", "--draws-csv", "whole.csv")
        self.tenon("fit", "model.toml", *MCMC, "--draws", "500", "--save", "half.fit", "--keep-data")
        self.tenon("extend", "half.fit", "--draws", "500", "--draws-csv", "halves.csv")
        self.assertEqual(self.read("halves.csv"), self.read("whole.csv"))

    def test_sampling_goes_on_until_the_goal(self):
        short = ["fit", "model.toml", *MCMC, "--draws", "50"]
        row = by_name(self.json(*short, "--until-ess", "2000")["parameters"])[INTERCEPT]
        self.assertGreaterEqual(min(row["ess_bulk"], row["ess_tail"]), 2000)
        self.tenon(*short, "--save", "a.fit", "--keep-data")
        row = by_name(self.json("extend", "a.fit", "--until-mcse", "0.005")["parameters"])[INTERCEPT]
        self.assertLessEqual(row["mcse_mean"], 0.005)
        self.assertAlmostEqual(row["mean"], MEAN, delta=0.05 * SD)

    def test_only_chains_are_extended(self):
        self.tenon("fit", "model.toml", "--save", "a.fit", "--keep-data")
        self.refused("MCMC", "extend", "a.fit")


if __name__ == "__main__":
    unittest.main()
