"""Times tenon on freshly simulated data, and prints a Markdown table for each section.

Times are CPU time on one thread, through the C interface, unless a heading says otherwise.
"""

import argparse
import contextlib
import inspect
import secrets
import tempfile
import time

import models
import scaling
import workflow
from timing import print_table

MODELS = {
    "families": models.time_families,
    "events": models.time_events,
    "joint": models.time_joint,
    "structures": models.time_structures,
}
USUAL = MODELS | {
    "steps": workflow.time_steps,
    "prediction": workflow.time_prediction,
}
ON_REQUEST = {
    "limit": models.time_limit,
    "growth": scaling.time_growth,
    "threads": scaling.time_threads,
    "scale": scaling.time_scale,
    "million": scaling.time_million,
    "design": workflow.time_design,
}
SECTIONS = USUAL | ON_REQUEST


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    names = f"{', '.join(USUAL)} (the default); {', '.join(ON_REQUEST)}; or all"
    add("sections", nargs="*", metavar="SECTION", help=names)
    add("--match", metavar="PATTERN", help="time the models whose names match, rare variants too")
    add("--small", type=int, default=100, metavar="N", help="subjects of a small data set (%(default)s)")
    add("--large", type=int, default=1000, metavar="N", help="subjects of a large one (%(default)s)")
    add("--cohort", type=int, default=100_000, metavar="N", help="sizes scale, million and threads (100000)")
    add("--trials", type=int, default=10_000, metavar="N", help="trials of design (%(default)s)")
    add("--seed", type=int, default=secrets.randbelow(10**6), help="to repeat a run's data")
    options = parser.parse_args()
    if unknown := set(options.sections) - {*SECTIONS, "all"}:
        parser.error(f"there is no section {unknown.pop()}; there are {', '.join(SECTIONS)}")
    if "all" in options.sections:
        options.sections = SECTIONS
    options.sections = options.sections or (MODELS if options.match else USUAL)
    return options


def main() -> None:
    options = parse_options()
    print(f"Seed {options.seed}. Small data have {options.small:,} subjects, and large {options.large:,}.")
    for name in options.sections:
        print(f"\n## {name}\n\n{inspect.getdoc(SECTIONS[name])}\n")
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            print_table(SECTIONS[name](options))
        print(f"\nThis section took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
