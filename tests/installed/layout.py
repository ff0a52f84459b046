"""What is installed lies under DESTDIR, knows nothing of the checkout, and works once it is moved."""

import os
import re
import tempfile
import unittest
from pathlib import Path

from installation import Installation, main_with, run
from project import BUILD, ROOT


class Layout(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tenon-")))
        staged = os.environ | {"DESTDIR": str(folder / "staged")}
        run("cmake", "--install", BUILD, "--prefix", folder / "meant", env=staged)
        cls.prefix = Path(f"{folder}/staged{folder}/meant").rename(folder / "moved here")
        cls.tenon = Installation(cls.prefix, folder)

    def test_nothing_lies_outside(self):
        self.assertFalse((self.tenon.folder / "meant").exists())
        self.assertEqual([path for path in (self.tenon.folder / "staged").rglob("*") if path.is_file()], [])

    def test_soname_links(self):
        self.assertEqual(os.readlink(self.tenon.libraries / "libtenon.so"), "libtenon.so.1")
        version = self.tenon.run("pkg-config", "--modversion", "tenon").strip()
        self.assertEqual(os.readlink(self.tenon.libraries / "libtenon.so.1"), f"libtenon.so.{version}")

    def test_the_program_finds_its_library(self):
        self.assertIn(str(self.prefix), run("ldd", self.prefix / "bin/tenon"))
        self.assertIn("bili", run(self.prefix / "bin/tenon", "check", self.tenon.pbc / "model.toml"))

    def test_pkg_config_and_cmake_build_the_example(self):
        self.assertEqual(self.tenon.packaged_example(), self.tenon.example("c"))

    def test_no_file_names_the_checkout(self):
        for path in [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]:
            self.assertNotIn(f"{ROOT}/", path.read_text())
        for path in [self.prefix / "bin/tenon", self.tenon.libraries / "libtenon.so"]:
            self.assertNotRegex(run("objdump", "--private-headers", path), f"PATH.*{re.escape(str(BUILD))}")

    def test_the_man_page_has_every_command_and_option(self):
        page = (self.prefix / "share/man/man1/tenon.1").read_text().replace("\\-", "-")
        commands = re.findall(r"^  ([a-z]+) ", run(BUILD / "tenon", "--help"), re.M)
        self.assertIn("fit", commands)
        for command in commands:
            section = page.split(f'.SS "tenon {command} ')[1].split("\n.S")[0]
            for option in re.findall(r"^  (--\S+)", run(BUILD / "tenon", command, "--help"), re.M):
                self.assertIn(f"\\fB{option}\\fR", section)

    def test_no_flag_names_a_processor(self):
        for folder in (".", "lib", "bindings/cli", "pkgconfig"):
            self.assertNotRegex((ROOT / folder / "CMakeLists.txt").read_text(), r"\W-m(arch|cpu|avx|sse|fma)")


if __name__ == "__main__":
    main_with("pkg-config", "ninja")
