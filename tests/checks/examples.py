"""The examples in the README and the docs run, and their links lead somewhere."""

import os
import re
import subprocess
import unittest

from project import BUILD, ROOT, ProgramTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMPILE = '"${CC:-cc}" -std=c99 -Wall -Wextra -pedantic -Werror example.c -o example'
LINK = '-Iinclude -Lbuild -Wl,-rpath,"$PWD/build" -ltenon'


def blocks(language: str):
    for page in PAGES:
        yield from re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


class Examples(ProgramTest):
    def setUp(self):
        super().setUp()
        for name, target in {"build": BUILD, "docs": ROOT / "docs", "include": ROOT / "include"}.items():
            os.symlink(target, self.folder / name)

    def shell(self, script: str) -> None:
        done = subprocess.run(["bash", "-ec", script], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, script + done.stdout + done.stderr)

    def test_commands(self):
        scripts = [block for block in blocks("sh") if block.startswith("build/tenon")]
        self.assertTrue(scripts)
        for script in scripts:
            self.shell(script)

    def test_programs(self):
        programs = [block for block in blocks("c") if "int main" in block]
        self.assertTrue(programs)
        for program in programs:
            (self.folder / "example.c").write_text(program)
            self.shell(f"{COMPILE} {LINK}\n./example")

    def test_links(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S)
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")


if __name__ == "__main__":
    unittest.main()
