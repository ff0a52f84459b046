"""The shared library exports the functions of tenon.h, versioned, and nothing else."""

import re
import subprocess
import unittest

from project import BUILD, ROOT


def inspect(*command: str) -> str:
    return subprocess.check_output([*command, BUILD / "libtenon.so.1"], text=True)


class Exports(unittest.TestCase):
    def test_symbols_are_those_of_the_header(self):
        header = (ROOT / "include/tenon.h").read_text()
        declared = set(re.findall(r"^\w.* (tenon_\w+)\(", header, re.M))
        symbols = inspect("nm", "--dynamic", "--defined-only", "--format=just-symbols").split()
        self.assertEqual(set(symbols) - {"TENON_1"}, {f"{name}@@TENON_1" for name in declared})

    def test_soname(self):
        self.assertRegex(inspect("objdump", "--private-headers"), r"SONAME\s+libtenon\.so\.1\n")

    def test_dlclose_leaves_it_loaded(self):
        self.assertRegex(inspect("readelf", "--dynamic"), r"FLAGS_1.*NODELETE")


if __name__ == "__main__":
    unittest.main()
