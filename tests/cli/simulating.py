"""Simulated data, and simulated trials."""

import os
import signal
import subprocess
import time
import unittest
from statistics import NormalDist

from project import DATA, INTERCEPT, MODEL, PBC, PROGRAM, ProgramTest, by_name

# With 8 subjects the posterior is N(sum(y) / 9, 1 / 9), so a trial succeeds if sum(y) > 3 z.
DESIGN = f"""
model = "model.toml"
trials = 400
subjects = 8
success = {{ quantity = "{INTERCEPT} > 0", above = 0.9 }}

[[scenario]]
name = "works"
parameters = {{ beta = 0.5 }}
"""
POWER = 1 - NormalDist(4, 8**0.5).cdf(3 * NormalDist().inv_cdf(0.9))


class Simulating(ProgramTest):
    def test_files_from_a_fit_are_fitted_as_they_are(self):
        self.tenon("fit", PBC, "--save", "a.fit")
        for folder, seed in (("one/deep", "1"), ("again", "1"), ("other", "2")):
            self.tenon("simulate", PBC, "--from-fit", "a.fit", "--out", folder, "--seed", seed)
        self.assertEqual(sorted(os.listdir(self.folder / "again")), ["patients.csv", "visits.csv"])
        self.assertEqual(self.read("one/deep/visits.csv"), self.read("again/visits.csv"))
        self.assertNotEqual(self.read("other/visits.csv"), self.read("again/visits.csv"))
        self.write("again/model.toml", PBC.read_text())
        self.assertEqual(self.json("check", "again/model.toml")["outcomes"][1]["subjects"], 312)

    def test_a_study_from_the_prior_needs_no_data(self):
        (self.folder / "data.csv").unlink()
        self.write("study.toml", "subjects = 2500")
        report = self.json("simulate", "model.toml", "--study", "study.toml", "--from-prior", "--out", "new")
        self.write("new/model.toml", MODEL)
        row = by_name(self.json("fit", "new/model.toml")["parameters"])[INTERCEPT]
        self.assertAlmostEqual(row["mean"], by_name(report["truth"])[INTERCEPT]["value"], delta=4 / 50)

    def test_bad_input(self):
        self.refused("--out", "simulate", "model.toml", "--from-prior")
        self.refused("prior", "simulate", "model.toml", "--out", "new")
        self.refused("is the input file", "simulate", "model.toml", "--from-prior", "--out", ".")
        self.refused("data.csv", "simulate", "model.toml", "--from-prior", "--out", "data.csv")
        self.refused("fit", "simulate", PBC, "--from-fit", "model.toml", "--out", "new")
        self.refused("fit", "simulate", "model.toml", "--from-fit", "model.toml", "--from-prior", "--out", "new")
        self.assertEqual(self.read("data.csv"), DATA)


class Designing(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("design.toml", DESIGN)

    def test_power_matches_the_closed_form(self):
        report = self.json("design", "design.toml", "--trials", "1600", "--html", "page.html")
        self.assertAlmostEqual(report["decisions"][0]["success"], POWER, delta=4 * 0.5 / 40)
        self.assertIn("Type I error and power", self.read("page.html"))

    def test_merged_shards_equal_one_run(self):
        for shard in "123":
            self.assertEqual(self.tenon("design", "design.toml", "--shard", f"{shard}/3", "--out", shard).stdout, "")
        merge = ["design", "design.toml", "--merge"]
        self.assertEqual(self.json(*merge, "3", "1", "2"), self.json("design", "design.toml"))
        self.refused("missing", *merge, "1", "2")
        self.refused("design", *merge, "1", "2", "3", "--seed", "2")
        self.refused("is the input file", *merge, "1", "2", "3", "--html", "2")

    def test_bad_shards(self):
        design = ["design", "design.toml"]
        self.refused("--out", *design, "--shard", "1/2")
        self.refused("--shard", *design, "--out", "part")
        self.refused("--json", *design, "--shard", "1/2", "--out", "part", "--json")
        self.refused("is the input file", *design, "--shard", "1/2", "--out", "model.toml")
        for shard, fragment in (("2", "I/N"), ("1/2x", "I/N"), ("0/2", "from 1"), ("3/2", "no shard 3")):
            self.refused(fragment, *design, "--shard", shard, "--out", "part")
        self.tenon(*design, "--shard", "1/2", "--out", "/dev/full", status=1)

    def test_a_shard_that_is_told_to_stop_does_and_leaves_no_file(self):
        self.write("design.toml", DESIGN + "[[analysis]]\nname = 'slow'\nmethod = 'mcmc'\ndraws = 20000")
        before = sorted(os.listdir(self.folder))
        command = [PROGRAM, "design", "design.toml", "--trials", "100000", "--shard", "1/2", "--out", "part"]
        with subprocess.Popen(command, cwd=self.folder) as process:
            try:
                time.sleep(0.3)
                process.terminate()
                self.assertEqual(process.wait(timeout=60), -signal.SIGTERM)
            finally:
                process.kill()
        self.assertEqual(sorted(os.listdir(self.folder)), before)


if __name__ == "__main__":
    unittest.main()
