"""Designs run in shards, by the shipped scripts too, and simulated files can be fitted."""

import os
import subprocess
import unittest

from project import PBC, PROGRAM, ROOT, ProgramTest

CLUSTER = ROOT / "docs/examples/cluster"
DESIGN = """
model = "model.toml"
trials = 25
subjects = 10

[success]
quantity = "beta[y,Intercept] > 0"
above = 0.9

[[scenario]]
name = "effect"
vary = { beta = [0, 0.5] }
"""


class Shards(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "my design.toml").write_text(DESIGN)
        self.shards = self.folder / "the shards"

    def script(self, name: str, *options, **variables) -> str:
        done = subprocess.run(
            [CLUSTER / name, "my design.toml", "3", "the shards", *options],
            cwd=self.folder,
            env=os.environ | {"TENON": str(PROGRAM), "HOME": str(self.folder)} | variables,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def design(self, *options) -> str:
        return self.tenon("design", "my design.toml", *options).stdout

    def test_gnu_parallel_runs_what_is_missing(self):
        whole = self.design("--seed", "4")
        self.assertEqual(self.script("design-parallel.sh", "--seed", "4"), whole)
        (self.shards / "2.shard").unlink()
        self.assertEqual(self.script("design-parallel.sh", "--seed", "4"), whole)

    def test_array_tasks_merge_to_the_same_bytes(self):
        for task in "123":
            self.script("design.sbatch", SLURM_ARRAY_TASK_ID=task)
        files = sorted(self.shards.iterdir())
        self.assertEqual(self.design("--json", "--merge", *files), self.design("--json", "--threads", "1"))
        self.refused("missing: 3/3", "design", "my design.toml", "--merge", *files[:2])
        self.refused("another design", "design", "my design.toml", "--trials", "26", "--merge", *files)

    def test_a_killed_shard_leaves_no_file(self):
        self.shards.mkdir()
        shard = ["--shard", "1/2", "--out", self.shards / "1.shard", "--threads", "1"]
        with self.assertRaises(subprocess.TimeoutExpired):
            self.tenon("design", "my design.toml", "--trials", "2000000", *shard, timeout=0.5)
        self.assertEqual(list(self.shards.iterdir()), [])

    def test_the_basket_example(self):
        design = ROOT / "docs/examples/baskets/design.toml"
        report = self.json("design", design, "--trials", "10", "--html", "report.html")
        self.assertEqual(len(report["decisions"]), 4 * 3 * 9)
        self.assertEqual({row["failed"] for row in report["overall"]}, {0})
        self.assertIn("Power curves", (self.folder / "report.html").read_text())

    def test_files_from_a_fit_can_be_fitted(self):
        self.tenon("fit", PBC, "--save", "pbc.fit")
        self.tenon("simulate", PBC, "--from-fit", "pbc.fit", "--out", "again", "--seed", "2")
        (self.folder / "again/model.toml").write_text(PBC.read_text())
        self.tenon("fit", "again/model.toml")


if __name__ == "__main__":
    unittest.main()
