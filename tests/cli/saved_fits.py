"""Fits that one process saves and another uses, and those that earlier releases saved."""

import json
import shutil
import unittest

from project import ROOT, ProgramTest

SAVED = ROOT / "tests/data/saved"
NEW_SUBJECT = ["--data", f"marker={SAVED / 'new.csv'}", "--times", "2,4"]


class EarlierFiles(ProgramTest):
    def assert_rows(self, rows: list[dict], expected: list[dict], fields: list[str], tolerance: float):
        self.assertEqual(len(rows), len(expected))
        for row, wanted in zip(rows, expected):
            self.assertEqual(row.get("name"), wanted.get("name"))
            for field in fields:
                self.assertAlmostEqual(row[field], wanted[field], delta=tolerance * wanted["sd"])

    def test_they_summarise_as_they_did(self):
        files = sorted(SAVED.glob("*.fit"))
        self.assertGreaterEqual(len(files), 3)
        for path in files:
            with self.subTest(path.name):
                expected = json.loads(path.with_suffix(".json").read_text())
                self.assert_rows(self.json("summary", path)["parameters"], expected,
                                 ["mean", "sd", "q2.5", "q97.5"], 1e-6)

    def test_they_predict_as_a_new_fit_does(self):
        expected = self.json("predict", SAVED / "joint.toml", *NEW_SUBJECT)["predictions"]
        rows = self.json("predict", SAVED / "joint-v1.fit", *NEW_SUBJECT)["predictions"]
        self.assert_rows(rows, expected, ["mean"], 0.4)

    def test_kept_data_are_still_the_data(self):
        report = self.json("choose", SAVED / "joint-with-data-v1.fit", SAVED / "joint.toml")
        self.assertLess(abs(report["differences"][1]["elpd_loo"]), 2)
        self.refused("with its data", "choose", SAVED / "joint-v1.fit")


class NewFiles(ProgramTest):
    def test_a_fit_outlives_its_data(self):
        for name in ("joint.toml", "visits.csv"):
            shutil.copy(SAVED / name, self.folder)
        summary = self.json("fit", "joint.toml", "--save", "joint.fit")
        predicted = self.json("predict", "joint.toml", *NEW_SUBJECT)
        (self.folder / "visits.csv").unlink()
        (self.folder / "joint.toml").unlink()
        self.assertEqual(self.json("summary", "joint.fit"), summary)
        self.assertEqual(self.json("predict", "joint.fit", *NEW_SUBJECT)["predictions"],
                         predicted["predictions"])

    def test_a_damaged_file_is_bad_input(self):
        (self.folder / "cut.fit").write_bytes((SAVED / "basket-v1.fit").read_bytes()[:-9])
        self.refused("cut.fit is truncated", "summary", "cut.fit")


if __name__ == "__main__":
    unittest.main()
