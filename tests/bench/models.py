"""Sections on each kind of model."""

import re
from statistics import fmean

import data
import timing
from cases import baskets, events, families, joint, structures

# Without --match, these variants are left out.
VARIANTS = re.compile(r"-(probit|cloglog|falling|rw2)$|^(entry|strata|start-stop|fixed)-|^tables-")


def time_recipes(recipes: dict, options):
    for name, recipe in recipes.items():
        if not (re.search(options.match, name) if options.match else not VARIANTS.search(name)):
            continue
        data.from_recipe(recipe, options.small, options.seed)
        small, small_report = timing.fit()
        mcmc, chains = timing.fit("method=mcmc")
        ess = min(row["ess_bulk"] for row in chains["parameters"] if row["ess_bulk"])
        program = timing.program("fit model.toml --threads 1")
        rows = data.from_recipe(recipe, options.large, options.seed)
        large, large_report = timing.fit()
        point, gradient = timing.evaluations()
        fits = {"small": small_report, "MCMC": chains, "large": large_report}
        yield {
            "model": name,
            "INLA, ms": 1e3 * small["fit"].cpu,
            "program, ms": 1e3 * program.cpu,
            "MCMC, ms": 1e3 * mcmc["fit"].cpu,
            "ESS/s": ess / mcmc["fit"].cpu,
            "large: read, ms": 1e3 * large["read"].cpu,
            "INLA, ms ": 1e3 * large["fit"].cpu,
            "point, ns/row": 1e9 * point / rows,
            "gradient, ns/row": 1e9 * gradient / rows,
            "warned": ", ".join(kind for kind, report in fits.items() if report["warnings"]),
        }


def time_families(options):
    """Longitudinal families and their modifiers, with a random intercept and six visits a subject.
    ESS is the least bulk ESS. A point is one evaluation of INLA's, and a gradient one of MCMC's."""
    return time_recipes(families.RECIPES, options)


def time_events(options):
    """Baseline hazards, kinds of censoring, cure, frailties and several events."""
    return time_recipes(events.RECIPES, options)


def time_joint(options):
    """Joint models: each association and baseline. Rows are visits and event rows together."""
    return time_recipes(joint.RECIPES, options)


def time_structures(options):
    """Slopes, several outcomes, nested and crossed factors, and baskets."""
    return time_recipes(structures.RECIPES | baskets.RECIPES, options)


def against_evaluations(name: str) -> dict:
    point, gradient = timing.evaluations()
    inla, integration = timing.fit()
    mcmc, chains = timing.fit("method=mcmc")
    iterations = chains["chains"] * (chains["warmup"] + chains["draws"])
    gradients = round(iterations * fmean(chain["gradients"] for chain in chains["sampler"]))
    return {
        "model": name,
        "points": integration["points"],
        "each, µs": 1e6 * point,
        "INLA, ms": 1e3 * inla["fit"].cpu,
        "over their product": inla["fit"].cpu / (integration["points"] * point),
        "gradients": gradients,
        "each, µs ": 1e6 * gradient,
        "MCMC, ms": 1e3 * mcmc["fit"].cpu,
        "over their product ": mcmc["fit"].cpu / (gradients * gradient),
    }


def time_limit(options):
    """Whole fits against their evaluations alone, on the large size. The search for the mode counts
    as overhead, and a warm-up iteration as many gradients as a later one."""
    data.pbc()
    yield against_evaluations("PBC")
    mixed = ["slopes-gaussian", "slopes-poisson", "bernoulli", "crossed-poisson"]
    for name in [*mixed, "times-weibull", "joint-value", "baskets-lognormal"]:
        data.from_recipe(data.RECIPES[name], options.large, options.seed)
        yield against_evaluations(name)
