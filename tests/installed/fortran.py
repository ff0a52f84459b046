"""The Fortran binding's tests and examples."""

import subprocess

from installation import InstalledTest, main_with
from project import ROOT


class Fortran(InstalledTest):
    def test_interface(self):
        tests = self.tenon.build(ROOT / "bindings/fortran/test/interface.f90", "-fcheck=bounds,mem,pointer")
        self.tenon.run(*tests)
        stopped = subprocess.run([*tests, "fail"], env=self.tenon.environment, capture_output=True, text=True)
        self.assertNotEqual(stopped.returncode, 0)
        self.assertIn("absent.toml", stopped.stderr)

    def test_examples(self):
        self.check_examples("fortran")

    def test_threads_share_no_string_lengths(self):
        self.tenon.run("gfortran", "-c", self.tenon.bindings / "fortran/tenon.f90")
        self.assertNotIn("slen", self.tenon.run("nm", "tenon.o"))


if __name__ == "__main__":
    main_with("pkg-config", "gfortran")
