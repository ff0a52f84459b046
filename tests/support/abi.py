"""Describes the binary interface with abigail-tools. Run as a script, it retakes the baseline.

The types come from empty definitions of the header's functions, linked by the library's version
script. That needs no debug build, and keeps the C++ behind the opaque handles out of the baseline.
The compiler holds the real definitions to the header, and checks_exports the real symbols.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import header
from installation import CC, run
from project import ROOT

BASELINE = ROOT / "pkgconfig/libtenon.abi"


def outline(text: str, folder: Path) -> Path:
    """A library with the interface that the header `text` declares."""
    definitions = [f"{declaration} {{}}" for declaration in header.functions(text).values()]
    # No function's type mentions the constants, so each enumeration gets one that does.
    for first in re.findall(r"enum \{\s*(\w+)", text):
        text = re.sub(rf"enum (?=\{{\s*{first}\b)", f"enum from_{first} ", text)
        definitions.append(f"void tenon_constants_from_{first}(enum from_{first} constant) {{}}")
    (folder / "outline.c").write_text("\n".join([text, *definitions]))
    link = f"-Wl,-soname,libtenon.so.1,--version-script={ROOT / 'lib/api/tenon.map'}"
    run(CC, "-g", "-w", "-shared", "-fPIC", "-nostdlib", link, "outline.c", "-o", "outline.so", cwd=folder)
    return folder / "outline.so"


def breaks(text: str = header.TEXT) -> str:
    """How the header `text` is incompatible with the baseline; empty if it is not."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["abidiff", "--no-added-syms", "--no-architecture", BASELINE, outline(text, Path(folder))]
        done = subprocess.run(command, capture_output=True, text=True)
    return f"abidiff gave {done.returncode}:\n{done.stdout}{done.stderr}" if done.returncode else ""


def retake() -> None:
    if BASELINE.exists() and (changes := breaks()):
        sys.exit(f"{changes}\nThis needs a new major version. If it has one, delete {BASELINE} first.")
    with tempfile.TemporaryDirectory() as folder:
        bare = ["--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs"]
        BASELINE.write_text(run("abidw", *bare, "--type-id-style", "hash", outline(header.TEXT, Path(folder))))


if __name__ == "__main__":
    retake()
