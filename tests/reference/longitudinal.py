"""On every family, link, modifier and structure, the engines agree and recover the truth."""

import unittest
from random import Random

from cases import families, structures
from fits import FitTest


class Longitudinal(FitTest):
    def test_families_links_and_modifiers(self):
        self.check_recipes(families.RECIPES, 80)

    def test_structures(self):
        self.check_recipes(structures.RECIPES, 100)

    def test_hundreds_of_clusters(self):
        for name in ["poisson", "bernoulli"]:
            with self.subTest(f"nested-{name}"):
                self.check(structures.nested(name, 3, Random(5), 360))
            with self.subTest(f"crossed-{name}"):
                self.check(structures.crossed(name, 2, Random(5), 240))

    def test_eight_outcomes_with_sixteen_correlated_effects(self):
        rows = self.check(structures.many_outcomes(["gaussian"] * 8, Random(5), 500), draws=250)
        self.assertEqual(sum(name.startswith("cor[") for name in rows), 16 * 15 // 2)


if __name__ == "__main__":
    unittest.main()
