"""Bad input, bad outputs and interruptions."""

import os
import pty
import re
import resource
import select
import signal
import subprocess
import unittest

from project import DATA, MODEL, PBC, PROGRAM, ROOT, ProgramTest


class BadInput(ProgramTest):
    def test_usage(self):
        self.refused("check, fit, summary")
        self.refused("fitt", "fitt", "model.toml")
        self.refused("MODEL", "fit")
        self.refused("--drawz", "fit", "model.toml", "--drawz", "3")
        self.refused("--seed", "fit", "model.toml", "--seed", "1", "--seed", "2")
        self.assertIn("--draws-csv", self.tenon("fit", "--help").stdout)
        self.assertRegex(self.tenon("--version").stdout, r"^tenon \d+\.\d+\.\d+\n$")

    def test_options(self):
        self.refused("inla or mcmc", "fit", "model.toml", "--method", "stan")
        self.refused("whole number", "fit", "model.toml", "--draws", str(2**31))
        self.refused("probabilities", "fit", "model.toml", "--quantiles", "2.5,97.5")
        self.refused('"sigma[y]"', "fit", "model.toml", "--quantity", "sigma[z] > 1")
        self.refused("--save", "fit", "model.toml", "--keep-data")
        self.refused("PART=FILE", "fit", "model.toml", "--csv", "out.csv")

    def test_slips_are_refused_before_a_long_fit(self):
        endless = ["fit", PBC, "--method", "mcmc", "--warmup", "10000000"]
        self.refused('"effects"', *endless, "--show", "effect")
        self.refused('"density_plot"', *endless, "--svg", "density_plots=out.svg")
        self.refused("is a table", *endless, "--svg", "parameters=out.svg")
        self.refused("No such file", *endless, "--save", "absent/out.fit")
        self.refused("two outputs", *endless, "--save", "out", "--html", "./out")

    def test_every_command_has_help(self):
        commands = self.tenon(status=2).stderr.split("commands ")[1].split(";")[0].split(", ")
        manual = (ROOT / "docs/command-line.md").read_text()
        for command in commands:
            self.assertIn(f"`tenon {command} ", manual)
            for option in re.findall(r"^  (--[a-z-]+)", self.tenon(command, "--help").stdout, re.M):
                self.assertIn(option, manual)

    def test_too_many_effects_to_keep(self):
        self.write("data.csv", "y,g\n" + "".join(f"{g % 7},{g}\n" for g in range(250_001)))
        self.write("model.toml", MODEL.replace("y ~ 1", "y ~ 1 + (1 | g)"))
        self.refused("at most 250000", "fit", "model.toml", "--show", "effects")

    def test_files(self):
        self.refused("absent.toml", "fit", "absent.toml")
        (self.folder / "data.csv").write_text("y\n1\n12 mg\n")
        self.refused("line 3", "check", "model.toml")


class BadOutput(ProgramTest):
    def test_an_input_is_never_overwritten(self):
        os.symlink("data.csv", self.folder / "link.csv")
        os.link(self.folder / "data.csv", self.folder / "twin.csv")
        for path in ("model.toml", "./data.csv", "link.csv", "twin.csv"):
            for option in ("--draws-csv", "--save", "--html"):
                self.refused("is the input file", "fit", "model.toml", option, path)
        self.assertEqual((self.folder / "data.csv").read_text(), DATA)
        self.assertEqual((self.folder / "model.toml").read_text(), MODEL)

    def test_impossible_paths(self):
        self.refused("No such file", "fit", "model.toml", "--draws-csv", "absent/draws.csv")
        self.refused("Is a directory", "fit", "model.toml", "--draws-csv", ".")

    def test_a_failed_write_leaves_the_earlier_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        (self.folder / "draws.csv").write_text("earlier")
        self.tenon("fit", "model.toml", "--draws-csv", "draws.csv", status=1, preexec_fn=limit_file_size)
        self.assertEqual((self.folder / "draws.csv").read_text(), "earlier")
        self.assertEqual(sorted(os.listdir(self.folder)), ["data.csv", "draws.csv", "model.toml"])

    def test_a_full_disk(self):
        for option in ("--save", "--html"):
            self.assertIn("No space", self.tenon("fit", "model.toml", option, "/dev/full", status=1).stderr)
        with open("/dev/full", "w") as full:
            self.tenon("fit", "model.toml", status=1, stdout=full)

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertIn("standard output", self.tenon("fit", "model.toml", status=1, stdout=writer).stderr)


class Terminal(ProgramTest):
    def test_progress_is_shown_until_ctrl_c(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        with subprocess.Popen(
            [PROGRAM, "fit", PBC, "--method", "mcmc", "--warmup", "1000000"],
            stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                shown = b""
                while not re.search(rb"% .*, \d+ \w+.* left", shown):
                    self.assertTrue(select.select([screen], [], [], 60)[0], shown)
                    shown += os.read(screen, 4096)
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(timeout=30), -signal.SIGINT)
            finally:
                process.kill()

    def test_no_progress_elsewhere(self):
        self.assertEqual(self.tenon("compare", "model.toml").stderr, "")


if __name__ == "__main__":
    unittest.main()
