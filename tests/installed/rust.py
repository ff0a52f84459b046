"""The Rust binding's tests and examples."""

from installation import CARGO, InstalledTest, main_with
from project import ROOT


class Rust(InstalledTest):
    def test_interface(self):
        self.tenon.run(*CARGO, "test", "--locked", "--manifest-path", ROOT / "bindings/rust/Cargo.toml")

    def test_examples(self):
        self.check_examples("rust")


if __name__ == "__main__":
    main_with("pkg-config", "cargo")
