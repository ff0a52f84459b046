"""Run clang-tidy on all sources, skipping those whose preprocessed text has passed before.

It reads the commands of the sanitized build. They are Clang's own, and join each layer's sources in
one file, so that the libraries' headers are walked once.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tenon" / "tidy"
# The build's warnings are the build's to judge.
TIDY = ["clang-tidy", "--quiet", "--extra-arg=-w"]


def compile_command(entry: dict) -> list[str]:
    command = shlex.split(entry["command"])
    del command[command.index("-o") : command.index("-o") + 2]
    return command


def sources(entry: dict) -> set[Path]:
    path = Path(entry["file"])
    joined = re.findall(r'^#include "(/.*)"$', path.read_text(), re.M)
    return {Path(name).resolve() for name in joined or [path]}


def fingerprint(entry: dict, version: bytes) -> str:
    """Of everything that decides the verdict: comments count, and the checkout's path does not."""
    command = compile_command(entry)
    text = subprocess.run(
        [*command, "-E", "-P", "-C"], cwd=entry["directory"], capture_output=True, check=True
    ).stdout
    configurations = [folder / ".clang-tidy" for folder in Path(entry["file"]).parents]
    settings = b"".join(path.read_bytes() for path in configurations if path.exists())
    whole = version + settings + shlex.join(TIDY + command).encode() + text
    return hashlib.sha256(whole.replace(bytes(ROOT), b"")).hexdigest()


def passes(entry: dict, version: bytes) -> bool:
    stamp = PASSED / fingerprint(entry, version)
    if stamp.exists():
        return True
    tidy = [*TIDY, entry["file"], "--", *compile_command(entry)[1:]]
    done = subprocess.run(tidy, cwd=entry["directory"], capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()

    entries = json.loads((ROOT / "build-sanitize" / "compile_commands.json").read_text())
    if wanted := {path.resolve() for path in arguments.files}:
        entries = [entry for entry in entries if sources(entry) & wanted]
    found = set().union(*map(sources, entries))
    if unknown := wanted - found:
        parser.error(f"the build does not compile {', '.join(map(str, sorted(unknown)))}")

    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.run(["clang-tidy", "--version"], capture_output=True, check=True).stdout
    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = list(pool.map(lambda entry: passes(entry, version), entries))
    print(f"clang-tidy: {verdicts.count(False)} failures in {len(found)} files")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
