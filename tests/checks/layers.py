"""Includes point only downward, by the layers that lib/CMakeLists.txt declares."""

import re
import unittest
from pathlib import Path

from project import ROOT


def allowed_layers() -> dict[str, set[str]]:
    allowed: dict[str, set[str]] = {"settings": set()}
    declarations = re.findall(r"^tenon_layer\((.*)\)", (ROOT / "lib/CMakeLists.txt").read_text(), re.M)
    for name, *below in map(str.split, declarations):
        allowed[name] = {name}.union(*(allowed[layer] for layer in below))
    del allowed["settings"]
    return allowed | {"api": {"api", *allowed}}


def includes(folder: Path):
    for path in sorted(folder.rglob("*.[ch]")) + sorted(folder.rglob("*.[ch]pp")):
        for header in re.findall(r'^#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
            yield path.relative_to(ROOT), header


class Layers(unittest.TestCase):
    allowed = allowed_layers()

    def assert_within(self, folder: Path, layers: set[str], public_header: bool) -> None:
        forbidden = (self.allowed.keys() - layers) | {".."} | (set() if public_header else {"tenon.h"})
        faults = [f"{path} includes {header}" for path, header in includes(folder)
                  if header.split("/")[0] in forbidden]
        self.assertEqual(faults, [])

    def test_every_folder_is_a_layer(self):
        folders = {path.name for path in (ROOT / "lib").iterdir() if path.is_dir()}
        self.assertEqual(folders, set(self.allowed))

    def test_a_layer_includes_only_those_below_it(self):
        for layer, below in self.allowed.items():
            with self.subTest(layer):
                self.assert_within(ROOT / "lib" / layer, below, public_header=layer == "api")

    def test_clients_include_only_the_public_header(self):
        for folder in ("bindings", "tests/api", "include"):
            self.assert_within(ROOT / folder, set(), public_header=True)


if __name__ == "__main__":
    unittest.main()
