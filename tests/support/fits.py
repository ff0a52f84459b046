"""Whole fits of a Case, and what they are held to."""

import bisect
import math
from collections.abc import Callable
from random import Random

from cases.case import NORMAL, Case
from project import ProgramTest

METHODS = ["inla", "mcmc"]
PERCENTS = range(1, 100)
QUANTILES = ",".join(str(percent / 100) for percent in PERCENTS)
INLA_ERROR = 0.1  # in posterior standard deviations

Rows = dict[str, dict]  # summaries, by name


def by_name(rows: list[dict]) -> Rows:
    return {row["name"]: row for row in rows}


def rank(value: float, row: dict) -> float:
    """The posterior probability below `value`, to half a percent."""
    return (bisect.bisect([row[f"q{percent}"] for percent in PERCENTS], value) + 0.5) / 100


class FitTest(ProgramTest):
    def fit(self, case: Case, method: str, *options) -> dict:
        return self.json("fit", case.write(self.folder), "--method", method, *options)

    def summaries(self, case: Case, method: str, *options) -> Rows:
        return by_name(self.fit(case, method, *options)["parameters"])

    def both(self, case: Case, draws: int = 500) -> list[dict]:
        """A chain that strays far into a variance's tail needs more draws before it can judge INLA."""
        options = ["--quantiles", QUANTILES, "--draws", str(draws)]
        longer = ["--until-ess", "150", "--max-draws", str(3 * draws)]
        return [self.fit(case, "inla", *options), self.fit(case, "mcmc", *options, *longer)]

    def assert_moments(self, row: dict, mean: float, sd: float, error: float = 0.03) -> None:
        """`error` is INLA's allowance in standard deviations; MCMC's is four standard errors."""
        if row.get("mcse_mean"):
            error = 4 * row["mcse_mean"] / sd
            self.assertLess(error, 0.25, row)
        self.assertAlmostEqual(row["mean"], mean, delta=error * sd, msg=row.get("name"))
        self.assertAlmostEqual(
            row["sd"], sd, delta=max(error, 0.1 * ("rhat" in row)) * sd, msg=row.get("name")
        )

    def assert_agreement(self, inla: dict, mcmc: dict) -> None:
        """Quantiles are compared by rank, which suits skewed marginals as well as any."""
        for approximate, sampled in zip(inla["parameters"], mcmc["parameters"], strict=True):
            name = sampled["name"]
            if sampled["sd"] == 0:  # fixed, or too nearly certain for the chains to see otherwise
                self.assertAlmostEqual(approximate["mean"], sampled["mean"], delta=0.003, msg=name)
                continue
            size = min(sampled["ess_bulk"], sampled["ess_tail"] or math.inf)
            self.assertTrue(size > 100 and sampled["rhat"] < 1.05, f"the chains of {name} mix poorly")
            allowed = INLA_ERROR * sampled["sd"] + 4 * sampled["mcse_mean"]
            self.assertAlmostEqual(approximate["mean"], sampled["mean"], delta=allowed, msg=name)
            if {sampled["q1"], sampled["q99"]} <= {0, 1}:  # an indicator has only its mean
                continue
            for p in [0.1, 0.5, 0.9]:
                allowed = (
                    INLA_ERROR * NORMAL.pdf(NORMAL.inv_cdf(p)) + 4 * math.sqrt(p * (1 - p) / size) + 0.005
                )
                self.assertAlmostEqual(
                    rank(approximate[f"q{100 * p:.0f}"], sampled), p, delta=allowed, msg=name
                )
            if sampled["q99"] - sampled["q1"] < 2 * (
                sampled["q90"] - sampled["q10"]
            ):  # tails like a normal's
                allowed = INLA_ERROR + 4 / math.sqrt(2 * size)
                self.assertAlmostEqual(approximate["sd"] / sampled["sd"], 1, delta=allowed, msg=name)

    def assert_recovery(self, case: Case, fit: dict) -> None:
        rows = by_name(fit["parameters"])
        for name, value in case.truth.items():
            self.assertAlmostEqual(rows[name]["mean"], value, delta=4 * rows[name]["sd"], msg=name)

    def check(self, case: Case, draws: int = 500) -> Rows:
        """The engines agree, and recover the truth. Returns INLA's summaries."""
        inla, mcmc = self.both(case, draws)
        self.assert_agreement(inla, mcmc)
        self.assert_recovery(case, inla)
        return by_name(inla["parameters"])

    def check_recipes(self, recipes: dict[str, Callable[[Random, int], Case]], subjects: int) -> None:
        for name, recipe in recipes.items():
            with self.subTest(name):
                self.check(recipe(Random(name), subjects))
