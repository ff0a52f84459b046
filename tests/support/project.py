"""Where things are, and a test case that runs the program in a folder of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENON_BUILD_DIR", ROOT / "build"))
PROGRAM = BUILD / "tenon"
PBC = ROOT / "docs/examples/pbc/model.toml"

# A normal mean with a known sigma: the posterior is normal, with precision 1 + 4 and mean 10 / 5.
MODEL = """
[[outcome]]
name = "y"
data = "data.csv"
formula = "y ~ 1"
family = "gaussian"

[priors]
beta = "normal(0, 1)"
sigma = "fixed(1)"
"""
DATA = "y\n1\n2\n3\n4\n"
MEAN, SD = 2, 5**-0.5
INTERCEPT = "beta[y,Intercept]"


def by_name(rows: list[dict]) -> dict[str, dict]:
    return {row["name"]: row for row in rows}


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tenon test ")))
        (self.folder / "model.toml").write_text(MODEL)
        (self.folder / "data.csv").write_text(DATA)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def tenon(self, *arguments, status: int = 0, **options) -> subprocess.CompletedProcess:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, text=True, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def json(self, *arguments) -> dict:
        return json.loads(self.tenon(*arguments, "--json").stdout)

    def refused(self, fragment: str, *arguments) -> None:
        done = self.tenon(*arguments, status=2, timeout=60)
        self.assertIn(fragment, done.stderr)
        self.assertEqual(done.stdout, "")
