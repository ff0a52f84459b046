"""The Julia binding's tests and examples."""

from installation import InstalledTest, main_with
from project import ROOT


class Julia(InstalledTest):
    def test_interface(self):
        tests = ROOT / "bindings/julia/test/runtests.jl"
        self.tenon.run(*self.tenon.build(tests, "--threads=2", "--depwarn=error"))

    def test_examples(self):
        self.check_examples("julia")


if __name__ == "__main__":
    main_with("pkg-config", "julia")
