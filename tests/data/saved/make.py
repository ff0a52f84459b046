"""Saves fits of the made-up data in this folder, and records what the writer said of each.

Run it as `make.py PROGRAM VERSION` when a new version of the format is released. The files of
earlier versions are never made again: they stand for those that users hold.
"""

import json
import subprocess
import sys
from pathlib import Path

SHORT_CHAINS = ["--method", "mcmc", "--chains", "2", "--draws", "100"]
FITS = {
    "joint": ["joint.toml", *SHORT_CHAINS],
    "joint-with-data": ["joint.toml", *SHORT_CHAINS, "--keep-data"],
    "basket": ["basket.toml"],
}

program, version = Path(sys.argv[1]).resolve(), sys.argv[2]
folder = Path(__file__).parent
for name, arguments in FITS.items():
    stem = f"{name}-v{version}"
    command = [program, "fit", *arguments, "--save", f"{stem}.fit", "--json"]
    printed = json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)
    rows = ",\n".join(map(json.dumps, printed["parameters"]))
    (folder / f"{stem}.json").write_text(f"[\n{rows}\n]\n")
