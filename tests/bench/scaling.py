"""Sections on how time and memory grow with the data, and fall with threads."""

from functools import partial

import data
import timing
from cases import baskets, structures

# Enough for the sampler's memory, which does not grow with the subjects as draws are kept.
SHORT_CHAINS = "method=mcmc warmup=0 draws=2"


def time_scale(options):
    """A joint model with up to six visits a subject. Memory is the process's peak, on two threads."""
    for subjects in [options.cohort // 100, options.cohort // 10, options.cohort]:
        data.cohort(subjects, options.seed)
        alone, inla = timing.steps("read fit"), timing.steps("read fit", threads=2)
        yield {
            "subjects": subjects,
            "read, s": alone["read"].cpu,
            "INLA, s": alone["fit"].cpu,
            "both, elapsed on two threads, s": inla["read"].elapsed + inla["fit"].elapsed,
            "INLA, MB": inla["fit"].megabytes,
            "gradient, ms": 1e3 * timing.evaluations()[1],
            "MCMC, MB": timing.steps(f"{SHORT_CHAINS} read fit", threads=2)["fit"].megabytes,
        }


def time_million(options):
    """A linear mixed model with a random slope and six visits a subject, from a CSV file, by INLA."""
    for subjects in [options.cohort, 10 * options.cohort]:
        data.cohort(subjects, options.seed, event=False)
        costs = timing.steps("read fit")
        yield {
            "subjects": subjects,
            "read, s": costs["read"].cpu,
            "fit, s": costs["fit"].cpu,
            "MB": costs["fit"].megabytes,
            "program, elapsed on all cores, s": timing.program("fit model.toml").elapsed,
        }


def time_growth(options):
    """One dimension grows at a time. The subjects are those of the large size, or 15 a basket."""
    subjects, seed = options.large, options.seed

    def measure(dimension: str, size: int) -> dict:
        costs, report = timing.fit()
        point, gradient = timing.evaluations()
        return {
            "what grows": dimension,
            "to": size,
            "read, ms": 1e3 * costs["read"].cpu,
            "INLA, ms": 1e3 * costs["fit"].cpu,
            "points": report["points"],
            "point, µs": 1e6 * point,
            "gradient, µs": 1e6 * gradient,
            "MB": costs["fit"].megabytes,
        }

    for family, event, name in [("gaussian", True, "joint"), ("poisson", False, "counts")]:
        for visits in [6, 24, 96]:
            data.cohort(subjects, seed, family, event, visits)
            yield measure(f"visits a subject, {name}", visits)
    for first, name in [("gaussian", "Gaussian"), ("poisson", "with counts")]:
        for outcomes in [1, 2, 4]:
            families = [first] + ["gaussian"] * (outcomes - 1)
            data.from_recipe(partial(structures.many_outcomes, families), subjects, seed)
            yield measure(f"correlated effects, {name}", 2 * outcomes)
    for recipe, name in [(structures.nested, "clusters"), (structures.crossed, "crossed levels")]:
        for share in [100, 20, 4]:
            data.from_recipe(partial(recipe, "poisson", share), subjects, seed)
            yield measure(f"{name}, counts", subjects // share)
    for count in [5, 20, 80]:
        data.from_recipe(partial(baskets.baskets, "lognormal", count), 15 * count, seed)
        yield measure("baskets", count)


def on_threads(name: str, options: str = "") -> dict:
    one, two = (timing.steps(f"{options} read fit", threads) for threads in [1, 2])
    whole = [costs["read"].elapsed + costs["fit"].elapsed for costs in (one, two)]
    return {
        "model": name,
        "read, ms": 1e3 * one["read"].elapsed,
        "read on two, ms": 1e3 * two["read"].elapsed,
        "fit, ms": 1e3 * one["fit"].elapsed,
        "fit on two, ms": 1e3 * two["fit"].elapsed,
        "gain of the fit": one["fit"].elapsed / two["fit"].elapsed,
        "gain with reading": whole[0] / whole[1],
    }


def time_threads(options):
    """Two threads against one, in elapsed time, so the machine must be idle."""
    data.from_recipe(data.RECIPES["baskets-lognormal"], options.small, options.seed)
    yield on_threads("small baskets, INLA")
    data.pbc()
    yield on_threads("PBC, INLA")
    yield on_threads("PBC, MCMC", "method=mcmc")
    subjects = options.cohort // 5
    for name, family, event in [("joint", "gaussian", True), ("counts", "poisson", False)]:
        data.cohort(subjects, options.seed, family, event)
        yield on_threads(f"{name} of {subjects:,}, INLA")
    data.from_recipe(data.RECIPES["crossed-poisson"], subjects // 4, options.seed)
    yield on_threads(f"crossed of {subjects // 4:,}, INLA")
    data.cohort(subjects // 4, options.seed)
    yield on_threads(f"joint of {subjects // 4:,}, MCMC", "method=mcmc warmup=50 draws=50")
