"""An installed tenon, and how a user of each language builds a program against it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from project import BUILD, ROOT

CC, CXX = os.environ.get("CC", "cc"), os.environ.get("CXX", "c++")
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
GFORTRAN = ["gfortran", "-std=f2018", "-O2", *STRICT]
JULIA = ["julia", "--startup-file=no"]
CARGO = ["cargo", "--offline", "--quiet"]
SUFFIXES = {"c": ".c", "fortran": ".f90", "julia": ".jl", "rust": ".rs"}
SKIPPED = 77

CONSUMER = """
cmake_minimum_required(VERSION 3.25)
project(consumer C)
enable_testing()
{get_tenon}
add_executable(pbc pbc.c)
target_link_libraries(pbc PRIVATE tenon::tenon)
"""


def run(*command, **options) -> str:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise AssertionError(f"{shlex.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def main_with(*programs: str) -> None:
    """Runs the script's tests, or without one of the programs skips them, which CI does not allow."""
    if missing := [program for program in programs if not shutil.which(program)]:
        print(f"Cannot run these tests without {', '.join(missing)}.")
        sys.exit(1 if os.environ.get("CI") else SKIPPED)
    unittest.main()


class Installation:
    """The tenon under `prefix`. Programs are built and run in `folder`."""

    def __init__(self, prefix: Path, folder: Path):
        self.prefix, self.folder = prefix, folder
        self.libraries = next(prefix.glob("lib*/**/pkgconfig/tenon.pc")).parents[1]
        self.environment = os.environ | {
            "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
            "LD_LIBRARY_PATH": str(self.libraries),
            "CARGO_TARGET_DIR": str(folder / "target"),
            "JULIA_DEPOT_PATH": f"{folder / 'depot'}:",
        }
        self.environment.pop("TENON_LIBRARY", None)
        self.bindings = Path(*shlex.split(self.run("pkg-config", "--variable=bindings", "tenon"))).resolve()
        self.pbc = prefix / "share/doc/tenon/examples/pbc"
        self.is_static = not (self.libraries / "libtenon.so").exists()
        if self.is_static:
            self.environment["TENON_STATIC"] = "1"

    @classmethod
    def of_build(cls, folder: Path, build: Path = BUILD) -> "Installation":
        run("cmake", "--install", build, "--prefix", folder / "prefix")
        return cls(folder / "prefix", folder)

    def run(self, *command) -> str:
        return run(*command, cwd=self.folder, env=self.environment)

    def flags(self) -> list[str]:
        static = ["--static"] if self.is_static else []
        return shlex.split(self.run("pkg-config", "--cflags", "--libs", *static, "tenon"))

    def build(self, source: Path, *flags: str) -> list:
        """Gives the command that runs the program in `source`."""
        program = self.folder / source.name.replace(".", "_")
        if source.suffix == ".jl":
            return [*JULIA, f"--project={self.bindings / 'julia'}", *flags, source]
        if source.suffix == ".rs":
            return [self.build_crate(source, program)]
        compiler = [CC, "-std=c99", "-O2", *STRICT]
        if source.suffix == ".f90":
            compiler = [*GFORTRAN, self.bindings / "fortran/tenon.f90"]
        self.run(*compiler, *flags, source, "-o", program, *self.flags())
        return [program]

    def build_crate(self, source: Path, crate: Path) -> Path:
        (crate / "src").mkdir(parents=True)
        shutil.copy(source, crate / "src/main.rs")
        (crate / "Cargo.toml").write_text(
            f'package = {{ name = "{crate.name}", version = "0.0.0", edition = "2021" }}\n'
            f'dependencies.tenon.path = {json.dumps(str(self.bindings / "rust"))}\n'
        )
        self.run(*CARGO, "build", "--release", "--manifest-path", crate / "Cargo.toml")
        return self.folder / "target/release" / crate.name

    def example(self, language: str) -> str:
        """What the language's example prints."""
        return self.run(*self.build(self.bindings / language / f"examples/pbc{SUFFIXES[language]}"), self.pbc)

    def cmake_example(self, get_tenon: str, build: Path, *options: str) -> str:
        """What the C example prints, when a CMake project that holds `get_tenon` builds it."""
        source = Path(tempfile.mkdtemp(dir=self.folder))
        (source / "CMakeLists.txt").write_text(CONSUMER.format(get_tenon=get_tenon))
        shutil.copy(self.bindings / "c/examples/pbc.c", source)
        run("cmake", "-G", "Ninja", "-S", source, "-B", build, *options)
        run("cmake", "--build", build, "--parallel", str(os.cpu_count()))
        return run(build / "pbc", self.pbc)

    def packaged_example(self) -> str:
        found = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        return self.cmake_example("find_package(tenon 1.0 REQUIRED)", self.folder / "consumer", found)


class InstalledTest(unittest.TestCase):
    """Has the build installed in a new folder, which also holds the files of tests/data/bindings."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tenon-")))
        shutil.copytree(ROOT / "tests/data/bindings", cls.folder, dirs_exist_ok=True)
        cls.tenon = Installation.of_build(cls.folder)
        cls.tenon.environment["TENON_TEST_FOLDER"] = str(cls.folder)

    def check_examples(self, language: str) -> None:
        """The example prints what C's does, and the README's programs run."""
        self.assertEqual(self.tenon.example(language), self.tenon.example("c"))
        shutil.copytree(self.tenon.pbc, self.folder, dirs_exist_ok=True)
        readme = (self.tenon.bindings / language / "README.md").read_text()
        source = self.folder / f"readme{SUFFIXES[language]}"
        source.write_text(re.search(rf"^```{language}\n(.*?)^```", readme, re.M | re.S)[1])
        self.assertIn("alpha[death,value(bili)]", self.tenon.run(*self.tenon.build(source)))
