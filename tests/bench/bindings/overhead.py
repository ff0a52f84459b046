"""Times the same work from C, Fortran, Julia and Rust, in CPU milliseconds on one thread.

`tables` hands columns that are in memory to the library, which is where a binding can cost time.
`whole` also builds the model, fits it by INLA and copies the means out. Each figure is the least of
several runs, which leaves out Julia's compiling. `C again` shows how much of a difference is noise.

Each program takes the number of runs and the files of the tables, and reads model.toml. A file's
first line holds its number of rows and the names of three columns of numbers and one of text.
"""

import argparse
import csv
import math
import shutil
import tempfile
from pathlib import Path
from random import Random

from installation import SUFFIXES, Installation
from project import PBC

ROW = "{:14} {:10} {:>9} {:>9} {:>8}"
LARGE_MODEL = """
[[outcome]]
name = "y"
data = "large"
formula = "y ~ time * arm + (1 + time | id)"
family = "gaussian"
"""


def write_table(path: Path, names: list[str], rows: list) -> str:
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in [[len(rows), *names], *rows]))
    return path.name


def pbc_joint(folder: Path) -> list[str]:
    shutil.copy(PBC, folder / "model.toml")
    used = {"visits.csv": ["id", "time", "bili", "drug"], "patients.csv": ["id", "years", "drug", "status"]}
    for name, columns in used.items():
        rows = csv.DictReader((PBC.parent / name).read_text().splitlines())
        write_table(folder / name, columns, [[row[column] for column in columns] for row in rows])
    return list(used)


def million_rows(folder: Path) -> list[str]:
    (folder / "model.toml").write_text(LARGE_MODEL)
    noise, rows = Random(1).gauss, []
    for subject in range(10_000):
        level, slope, arm = noise(), noise(), ["placebo", "active"][subject % 2]
        rows += ([subject, k / 100, round(level + slope * k / 100 + noise(), 4), arm] for k in range(100))
    return [write_table(folder / "large", ["id", "time", "y", "arm"], rows)]


def measure(tenon: Installation, programs: dict, arguments: list[str], rounds: int) -> dict:
    """The programs take turns, so that a busy spell does not fall on one of them."""
    best = dict.fromkeys(programs, (math.inf, math.inf))
    for _ in range(rounds):
        for name, program in programs.items():
            for line in tenon.run(*program, *arguments).splitlines():
                best[name] = tuple(map(min, best[name], map(float, line.split())))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-bindings", description=__doc__.split("\n\nEach")[0])
    parser.add_argument("--rounds", type=int, default=4, help="how often each program is started")
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        tenon = Installation.of_build(Path(folder))
        programs = {}
        for language, suffix in SUFFIXES.items():
            if shutil.which({"c": "cc", "fortran": "gfortran", "julia": "julia", "rust": "cargo"}[language]):
                programs[language.title()] = tenon.build(Path(__file__).resolve().with_name(f"timed{suffix}"))
            else:
                print(f"{language.title()} is skipped: it is not installed")
        programs["C again"] = programs["C"]
        print(ROW.format("case", "from", "tables", "whole", "over C"))
        for case, runs in [(pbc_joint, 8), (million_rows, 4)]:
            best = measure(tenon, programs, [str(runs), *case(tenon.folder)], rounds)
            for name, (tables, whole) in best.items():
                figures = f"{1000 * tables:.2f}", f"{1000 * whole:.1f}", f"{whole / best['C'][1] - 1:+.1%}"
                print(ROW.format(case.__name__.replace("_", "-"), name, *figures), flush=True)


if __name__ == "__main__":
    main()
