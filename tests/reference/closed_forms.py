"""Both engines against conjugate posteriors."""

import math
import unittest
from random import Random
from statistics import fmean

from cases.case import Case, correlated, outcome, single
from fits import METHODS, FitTest, by_name

DRAWN = 0.07  # four standard errors, in sds, of what INLA summarises from its joint draws


class ClosedForms(FitTest):
    def test_a_regression_with_known_noise(self):
        xs, ys = [1, 2, 4, 7, 8], [0.3, 1.9, 2.2, 5.1, 4.4]
        case = single("y ~ x", "gaussian", [{"x": x, "y": y} for x, y in zip(xs, ys)])
        case.priors = {"beta": "normal(1, 0.5)", "sigma": "fixed(1)"}
        # The posterior precision is [[a, b], [b, c]], and precision times mean is (u, v).
        a, b, c = 4 + len(xs), sum(xs), 4 + sum(x * x for x in xs)
        u, v, determinant = 4 + sum(ys), 4 + sum(x * y for x, y in zip(xs, ys)), a * c - b * b
        means, total = (
            (c * u - b * v) / determinant,
            (a * v - b * u) / determinant,
        ), "beta[y,Intercept] + beta[y,x]"
        for method in METHODS:
            rows = self.summaries(case, method, "--quantity", total)
            self.assert_moments(rows["beta[y,Intercept]"], means[0], math.sqrt(c / determinant))
            self.assert_moments(rows["beta[y,x]"], means[1], math.sqrt(a / determinant))
            self.assert_moments(rows[total], sum(means), math.sqrt((a + c - 2 * b) / determinant))

    def test_a_variance_under_an_inverse_gamma(self):
        rng = Random(1)
        ys = [rng.gauss(0, 2) for _ in range(20)]
        case = single("y ~ 1", "gaussian", [{"y": y} for y in ys])
        case.priors = {"beta": "fixed(0)", "sigma2": "inv_gamma(3, 2)"}
        shape, scale = 3 + len(ys) / 2, 2 + sum(y * y for y in ys) / 2
        for method in METHODS:
            row = self.summaries(case, method, "--quantity", "sigma2[y]")["sigma2[y]"]
            self.assert_moments(row, scale / (shape - 1), scale / (shape - 1) / math.sqrt(shape - 2))

    def test_a_covariance_under_an_inverse_wishart(self):
        """With next to no noise, the effects are observed."""
        rng = Random(1)
        effects = [correlated(rng, 1, 2, 0.5) for _ in range(25)]
        rows = [{"id": i, "y": y, "z": z} for i, (y, z) in enumerate(effects) for _ in range(2)]
        case = Case(
            [outcome(name, f"{name} ~ 1 + (1 | id)", "gaussian") for name in "yz"], {"data.csv": rows}
        )
        case.priors = {"beta": "fixed(0)", "sigma": "fixed(0.001)", "cov[id]": "inv_wishart(5, c(1, 3))"}
        yy, yz, zz = (
            prior + sum(e[i] * e[j] for e in effects) for prior, i, j in [(1, 0, 0), (0, 0, 1), (3, 1, 1)]
        )
        free = 5 + len(effects) - 2
        expected = {"var[id,y.Intercept]": (yy, yy * yy), "cov[id,y.Intercept,z.Intercept]": (yz, yy * zz)}
        for method in METHODS:
            found = by_name(self.fit(case, method, "--show", "variances")["variances"])
            for name, (entry, product) in expected.items():
                variance = ((free + 1) * entry**2 + (free - 1) * product) / (
                    free * (free - 1) ** 2 * (free - 3)
                )
                self.assert_moments(found[name], entry / (free - 1), math.sqrt(variance), DRAWN)

    def test_random_effects_and_fitted_values_with_known_variances(self):
        """On the log scale, group i's mean is N(beta, 1 + 1 / n_i), and beta is N(0, 4)."""
        groups = {"a": [0.2], "b": [1.1, 0.5, 1.7], "c": [-0.9, -0.1]}
        rows = [{"id": label, "y": math.exp(y)} for label, ys in groups.items() for y in ys]
        case = single("y ~ 1 + (1 | id)", "lognormal", rows)
        case.priors = {"beta": "normal(0, 2)", "sigma": "fixed(1)", "sd": "fixed(1)"}
        share = {label: len(ys) / (len(ys) + 1) for label, ys in groups.items()}
        variance = 1 / (1 / 4 + sum(share.values()))
        mean = variance * sum(share[label] * fmean(ys) for label, ys in groups.items())
        for method in METHODS:
            fit = self.fit(case, method, "--show", "effects", "--show", "fitted")
            self.assert_moments(fit["parameters"][0], mean, math.sqrt(variance))
            effects, fitted = by_name(fit["effects"]), {
                (row["kind"], row["row"]): row for row in fit["fitted"]
            }
            for line, row in enumerate(rows, 2):
                w = share[row["id"]]
                effect = w * (fmean(groups[row["id"]]) - mean)
                spread = 1 - w + (1 - w) ** 2 * variance  # of beta + b
                self.assert_moments(
                    effects[f"b[id,{row['id']},y.Intercept]"],
                    effect,
                    math.sqrt(1 - w + w * w * variance),
                    DRAWN,
                )
                self.assert_moments(fitted["predictor", line], mean + effect, math.sqrt(spread), DRAWN)
                expected = math.exp(mean + effect + spread / 2 + 1 / 2)
                self.assertAlmostEqual(fitted["mean", line]["mean"] / expected, 1, delta=DRAWN)


if __name__ == "__main__":
    unittest.main()
