"""Runs each binding's formatter and linter, with warnings as errors."""

import re
import sys
import tempfile
from pathlib import Path

from installation import CARGO, GFORTRAN, JULIA, Installation
from project import ROOT

# Julia's formatter and linters need its registry. Loading finds syntax errors, deprecations and
# methods defined twice, and the package's tests look for ambiguities and missing docstrings.
LOAD_JULIA = ["--depwarn=error", "--warn-overwrite=yes", "--compiled-modules=strict", "-e"]


def sources(pattern: str) -> list[Path]:
    return sorted(path for top in ["bindings", "tests"] for path in (ROOT / top).rglob(pattern) if "target" not in path.parts)


def lint(tenon: Installation) -> None:
    crate = ROOT / "bindings/rust"
    tenon.run("rustfmt", "--check", "--edition=2021", f"--config-path={crate}", *sources("*.rs"))
    tenon.run("cargo", "clippy", *CARGO[1:], "--all-targets", "--manifest-path", crate / "Cargo.toml", "--", "-Dwarnings")

    module = ROOT / "bindings/fortran/tenon.f90"
    programs = [path for path in sources("*.f90") if path != module and path.parent.name != "src"]
    tenon.run(*GFORTRAN, "-Wimplicit-interface", "-Wconversion", "-c", module, *programs)

    tenon.run(*JULIA, f"--project={ROOT / 'bindings/julia'}", *LOAD_JULIA, "Base.compilecache(Base.identify_package(\"Tenon\"))")
    for path in sources("*.f90") + sources("*.jl"):
        if fault := re.search(r"^(.{101,}|.*\t.*|.* )$", path.read_text(), re.M):
            raise AssertionError(f"{path} has a long line, a tab or a trailing space:\n{fault[0]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        try:
            lint(Installation.of_build(Path(folder)))
        except AssertionError as failure:
            sys.exit(str(failure))
    print("bindings: clippy, rustfmt, gfortran and Julia find nothing")
