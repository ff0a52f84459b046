"""Every example is listed, fits by INLA without a warning, and agrees with MCMC."""

import unittest

from fits import QUANTILES, FitTest
from project import ROOT

FOLDER = ROOT / "docs/examples"
SIMULATED = ("baskets", "joint-trial")  # they have no data; the manual's commands run them


class Examples(FitTest):
    def test_each(self):
        index = (FOLDER / "README.md").read_text()
        for model in sorted(FOLDER.glob("*/*.toml")):
            if model.parent.name in SIMULATED:
                continue
            with self.subTest(model.stem):
                self.assertIn(f"({model.relative_to(FOLDER)})", index)
                inla = self.json("fit", model, "--quantiles", QUANTILES)
                self.assertEqual(inla["warnings"], [])
                mcmc = self.json("fit", model, "--quantiles", QUANTILES, "--method", "mcmc")
                self.assert_agreement(inla, mcmc)


if __name__ == "__main__":
    unittest.main()
