"""Every binding calls every function of tenon.h, knows its statuses, and carries its version."""

import re
import unittest

import header
from project import ROOT


def code(pattern: str, comment: str, declarations: str = "") -> str:
    """A binding's sources, less their comments and the file that only declares the functions."""
    paths = [path for path in (ROOT / "bindings").glob(pattern) if path.name != declarations]
    return re.sub(f"{comment}.*", "", "\n".join(path.read_text() for path in paths))


FORTRAN = code("fortran/src/*.f90", "!", "c.f90")
JULIA = code("julia/src/*.jl", "#")
RUST = code("rust/src/*.rs", "//", "sys.rs")
FAILURES = {name: number for name, number in header.statuses().items() if name != "OK"}


class Bindings(unittest.TestCase):
    def test_every_function_is_called(self):
        self.assertIn("tenon_fit_new", header.functions())
        for language, text in {"Fortran": FORTRAN, "Julia": JULIA, "Rust": RUST}.items():
            lacking = header.functions().keys() - re.findall(r"\btenon_\w+", text)
            self.assertEqual(lacking, set(), f"the {language} binding lacks these")

    def test_statuses_have_their_numbers(self):
        julia = re.findall(r":(\w+)", re.search(r"STATUSES = \((.*?)\)", JULIA, re.S)[1])
        self.assertEqual({name.upper(): number for number, name in enumerate(julia, 1)}, FAILURES)
        for name, number in FAILURES.items():
            self.assertRegex(FORTRAN, rf"TENON_{name} = {number}\b")
            arm = "_" if name == "INTERNAL" else number
            self.assertIn(f" {arm} => Self::{name.title().replace('_', '')},", RUST)

    def test_versions_agree(self):
        version = re.search(r"project\(tenon VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        for manifest in ["julia/Project.toml", "rust/Cargo.toml"]:
            self.assertIn(f'\nversion = "{version}"', (ROOT / "bindings" / manifest).read_text())
        self.assertTrue((ROOT / "pkgconfig/debian/changelog").read_text().startswith(f"tenon ({version}-"))


if __name__ == "__main__":
    unittest.main()
