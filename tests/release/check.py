"""Installs the last commit in every supported way, and runs the examples against each installation.

Each check builds in a clone of its own, which is deleted before anything installed is used.
Name checks to run only those, as in `./dev release-check Release.test_debian_packages`.
"""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from installation import SUFFIXES, Installation, run
from project import ROOT

# These match the preset, so that ccache serves most of the builds.
SETTINGS = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG",
    "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
    "-DTENON_WARNINGS_AS_ERRORS=ON",
]


class Release(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tenon-release-")))
        self.clone = self.folder / "clone"
        run("git", "clone", "--quiet", ROOT.as_uri(), self.clone)
        os.environ["CCACHE_BASEDIR"] = str(self.clone)

    def install(self, *options: str) -> Installation:
        build = self.clone / "build"
        run("cmake", "-G", "Ninja", "-S", self.clone, "-B", build, "-DTENON_BUILD_TESTS=OFF", *SETTINGS, *options)
        run("cmake", "--build", build, "--parallel", str(os.cpu_count()), "--", "-k0")
        return Installation.of_build(self.folder, build)

    def check(self, tenon: Installation) -> None:
        shutil.rmtree(self.clone)
        expected = tenon.packaged_example()
        self.assertIn("alpha[death,value(bili)]", expected)
        for language in SUFFIXES:
            with self.subTest(language):
                self.assertEqual(tenon.example(language), expected)
        self.assertIn("bili", tenon.run(tenon.prefix / "bin/tenon", "fit", tenon.pbc / "model.toml"))
        page = next((tenon.prefix / "share/man/man1").glob("tenon.1*"))
        self.assertIn("--method", tenon.run("man", "--local-file", page))

    def test_clone(self):
        self.check(self.install())

    def test_debian_packages(self):
        packages, root = self.folder / "packages", self.folder / "root"
        os.environ["CCACHE_BASEDIR"] = str(packages)
        run(self.clone / "pkgconfig/build-debian.sh", packages)
        for name in ["libtenon1", "libtenon-dev", "tenon"]:
            run("dpkg-deb", "--extract", *packages.glob(f"{name}_*.deb"), root)
        shutil.rmtree(packages)
        self.check(Installation(root / "usr", self.folder))

    def test_static(self):
        tenon = self.install("-DBUILD_SHARED_LIBS=OFF", "-DCMAKE_INSTALL_LIBDIR=lib64/static")
        self.assertTrue(tenon.is_static)
        shutil.rmtree(self.clone)
        expected = tenon.cmake_example(
            "find_package(tenon 1.0 REQUIRED)", self.folder / "consumer", f"-Dtenon_DIR={tenon.libraries}/cmake/tenon"
        )
        for language in ["c", "fortran", "rust"]:
            self.assertEqual(tenon.example(language), expected)

    def test_clang_with_suitesparse_7(self):
        conda = self.folder / "suitesparse"
        run("micromamba", "create", "--yes", "--prefix", conda, "--channel", "conda-forge", "suitesparse=7")
        compilers = ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=clang++"]
        tenon = self.install(*compilers, f"-DCMAKE_PREFIX_PATH={conda}")
        self.assertIn(f"{conda}/lib/libcholmod.so", run("ldd", tenon.libraries / "libtenon.so"))
        self.check(tenon)

    def test_as_part_of_another_project(self):
        tenon = self.install()
        expected = tenon.example("c")
        fetch = f"FetchContent_Declare(tenon SOURCE_DIR {self.clone})\nFetchContent_MakeAvailable(tenon)"
        ways = {"added": f"add_subdirectory({self.clone} tenon)", "fetched": f"include(FetchContent)\n{fetch}"}
        for name, get_tenon in ways.items():
            build = self.clone / f"build-{name}"
            self.assertEqual(tenon.cmake_example(get_tenon, build, *SETTINGS), expected)
            self.assertIn("Total Tests: 0", run("ctest", "--show-only", "--test-dir", build))
            self.assertEqual(list(build.rglob("tests")), [])


if __name__ == "__main__":
    unittest.main()
