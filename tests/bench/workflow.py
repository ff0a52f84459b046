"""Sections on what follows a fit, and on trial designs."""

import json
from pathlib import Path

import data
import timing
from project import PROGRAM, ROOT

# Each step, as words for steps.c and for the program. In C, only what follows "|" is timed.
STEPS = {
    "read the data": ("| read", "check model.toml"),
    "fit by INLA": ("read | fit", "fit model.toml"),
    "summarise": ("read fit | report json:out", "summary inla.fit"),
    "report as HTML": ("read fit | report html:out", "summary inla.fit --html out"),
    "save": ("read fit | save:out", "fit model.toml --save out"),
    "save with the data": ("read fit keep_data=true | save:out", "fit model.toml --save out --keep-data"),
    "load with the data": ("| load:inla.fit", None),
    "criteria": ("read fit | rank json:out", "choose inla.fit"),
    "predictive check": ("read fit | check:predictive json:out", "ppc inla.fit"),
    "simulate": ("read fit | simulate:again", "simulate model.toml --from-fit inla.fit --out again"),
}
PREDICTIONS = {
    "predict every subject": ("read fit | predict json:out", "predict inla.fit --json"),
    "predict their mean": ("read fit population=true | predict json:out", "predict inla.fit --population"),
    "score": ("read fit from=1 horizon=3 | score json:out", "score inla.fit --from 1 --horizon 3"),
}
COMPARE = "compare inla.fit --against mcmc.fit"
AFTER_MCMC = {
    "summarise MCMC": ("load:mcmc.fit | report json:out", "summary mcmc.fit"),
    "report MCMC as HTML": ("load:mcmc.fit | report html:out", "summary mcmc.fit --html out"),
    "compare": ("load:mcmc.fit read fit | compare json:out", COMPARE),
    "compare as HTML": ("load:mcmc.fit read fit | compare html:out", f"{COMPARE} --html out"),
}


def time_step(name: str, words: str, command: str | None) -> dict:
    before, timed = words.split("|")
    costs = timing.steps(before + timed)
    return {
        "step": name,
        "C, ms": 1e3 * sum(costs[word.partition(":")[0]].cpu for word in timed.split()),
        "program, ms": 1e3 * timing.program(f"{command} --threads 1").cpu if command else "",
    }


def time_steps_of(case: str, steps: dict):
    for method, after in [("inla", steps), ("mcmc", AFTER_MCMC)]:
        fit = timing.steps(f"method={method} keep_data=true read fit save:{method}.fit")["fit"]
        for name, words in after.items():
            row = time_step(f"{case}: {name}", *words)
            yield row | {"C over the fit": row["C, ms"] / (1e3 * fit.cpu)}


def time_steps(options):
    """The steps around a fit: by INLA, until MCMC is named. The program's time includes its start,
    and loading or making the fit."""
    data.pbc()
    yield from time_steps_of("PBC", STEPS | PREDICTIONS)
    data.cohort(options.large, options.seed)
    yield from time_steps_of("large joint", STEPS | PREDICTIONS)
    data.cohort(options.large, options.seed, "poisson", event=False)
    yield from time_steps_of("large counts", STEPS)
    data.from_recipe(data.RECIPES["baskets-lognormal"], options.small, options.seed)
    yield from time_steps_of("small baskets", STEPS)


def time_prediction(options):
    """Trajectories and survival of new PBC patients at 50 times, from a loaded fit."""
    data.pbc()
    timing.steps("read fit save:inla.fit")
    header, *visits = Path("visits.csv").read_text().splitlines()
    for name, patients in [("one patient", [2]), ("100 patients", range(1, 101))]:
        theirs = [visit for visit in visits if int(visit.partition(",")[0]) in patients]
        Path("new.csv").write_text("\n".join([header, *theirs]))
        yield time_step(name, "load:inla.fit | predict:new.csv", "predict inla.fit --data bili=new.csv")


def time_design(options):
    """Trials of nine baskets of 15 patients, simulated and analysed under EXNEX."""
    design, trials = ROOT / "tests/bench/design.toml", options.trials
    output, cost = timing.run(PROGRAM, "design", design, "--trials", trials, "--seed", options.seed, "--json")
    yield {
        "trials": trials,
        "elapsed on all cores, s": cost.elapsed,
        "CPU a trial, ms": 1e3 * cost.cpu / trials,
        "failed": json.loads(output)["overall"][0]["failed"],
    }
