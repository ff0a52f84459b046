"""The HTML report, as headless Chromium shows it."""

import json
import math
import os
import random
import re
import shutil
import subprocess
import unittest
import urllib.parse
from xml.etree import ElementTree

from project import PBC, ProgramTest

POSTERIOR = {"density_plot", "cdf_plot", "pair_plot"}
CHAINS = {"trace_plot", "running_mean_plot", "rank_plot", "autocorrelation_plot", "energy_plot"}
EVENTS = {"survival_plot", "hazard_plot"}
HOSTILE = "<script>console.error('ran')</script>"

# Added after the page's own script. Its one message also shows that the console is being heard.
PROBE = """<script>
const table = document.querySelector("#parameters table");
const column = (k) => [...table.tBodies].map((body) => body.rows[0].cells[k].textContent);
const headings = [...table.tHead.rows[0].cells];
const mean = headings.findIndex((heading) => heading.textContent === "mean");
const means = [column(mean)];
for (let i = 0; i < 3; ++i) {
  headings[mean].querySelector("button").click();
  means.push(column(mean));
}
const figures = [...document.querySelectorAll("figure > svg")];
const isDrawn = (svg) => svg.getBoundingClientRect().height > 80 &&
  [...svg.querySelectorAll("svg svg path")].some((path) => path.getTotalLength() > 50);
const spills = (text) => {
  const inner = text.getBoundingClientRect();
  const outer = text.closest("figure > svg").getBoundingClientRect();
  return inner.left < outer.left - 2 || inner.right > outer.right + 2;
};
console.log("probe:" + encodeURIComponent(JSON.stringify({
  sections: [...document.querySelectorAll("section")].map((section) => section.id),
  figures: figures.filter(isDrawn).map((svg) => svg.closest("section").id),
  labels: [...document.querySelectorAll("svg text")].map((text) => text.textContent),
  spilled: [...document.querySelectorAll("svg text")].filter(spills).map((text) => text.textContent),
  scrolled: [...document.querySelectorAll(".scroll")].some((box) => box.scrollWidth > box.clientWidth),
  scripts: document.scripts.length,
  fetched: performance.getEntriesByType("resource").length,
  means: means.map((cells) => cells.map(Number)),
})));
</script>"""

BASKETS = """
[[outcome]]
name = "os"
data = "data.csv"
formula = "Surv(time, event) ~ exnex(group)"
family = "lognormal"
"""
COHORT = """
subject = "id"
time = "time"

[[outcome]]
name = "y"
data = "data.csv"
formula = "y ~ time + (1 | id)"
family = "gaussian"
"""


class Page(ProgramTest):
    def write(self, model: str, header: str, rows) -> None:
        (self.folder / "model.toml").write_text(model)
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (self.folder / "data.csv").write_text("\n".join(lines) + "\n")

    def page(self, *arguments) -> str:
        self.tenon(*arguments, "--html", "report.html")
        return (self.folder / "report.html").read_text(encoding="utf-8")

    def browse(self, page: str) -> dict:
        chromium = shutil.which("chromium")
        self.assertIsNotNone(chromium, "this test needs chromium on the PATH")
        path = self.folder / "probed.html"
        path.write_text(page.replace("</body>", PROBE + "</body>"), encoding="utf-8")
        flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
            --disable-background-networking --disable-component-update --window-size=1000,800
            --enable-logging=stderr --dump-dom""".split()
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        profile = f"--user-data-dir={self.folder / 'profile'}"
        done = subprocess.run(
            [chromium, *flags, profile, path.as_uri()], capture_output=True, text=True, timeout=120
        )
        messages = [line for line in done.stderr.splitlines() if ":CONSOLE" in line]
        self.assertEqual(len(messages), 1, done.stderr[-4000:])
        probe = re.search(r'"probe:([^"]*)"', messages[0])
        self.assertIsNotNone(probe, messages[0])
        seen = json.loads(urllib.parse.unquote(probe[1]))
        self.assertEqual((seen["scripts"], seen["fetched"], seen["spilled"]), (2, 0, []))
        return seen

    def test_a_joint_model(self):
        seen = self.browse(self.page("compare", PBC, "--draws", "300"))
        self.assertEqual(seen["sections"][0], "findings")
        self.assertEqual(
            set(seen["figures"]),
            POSTERIOR | CHAINS | EVENTS | {"difference_plot", "trajectory_plot"},
        )
        self.assertLessEqual({"inla", "mcmc", "prior", "Kaplan-Meier"}, set(seen["labels"]))
        self.assertFalse(seen["scrolled"])
        first, ascending, descending, restored = seen["means"]
        self.assertEqual(ascending, sorted(first))
        self.assertEqual(descending, sorted(first, reverse=True))
        self.assertEqual(restored, first)

    def test_baskets_with_awkward_names(self):
        draw = random.Random(1)
        names = [HOSTILE, "a & b", "</svg>", "Tumör " * 12 + "x"]
        rows = [(name, math.exp(draw.gauss(1, 1)), i % 4 // 2) for name in names for i in range(12)]
        self.write(BASKETS, "group,time,event", rows)
        seen = self.browse(self.page("fit", "model.toml", "--svg", "basket_plot=baskets.svg"))
        self.assertEqual(set(seen["figures"]), POSTERIOR | EVENTS | {"basket_plot"})
        self.assertLessEqual({"a & b", "</svg>"}, set(seen["labels"]))
        self.assertIn(HOSTILE, ElementTree.parse(self.folder / "baskets.svg").getroot().itertext())

    def write_cohort(self, subjects: int, more_rows=()) -> None:
        draw = random.Random(2)
        levels = {f"PATIENT{i}": draw.gauss(0, 1) for i in range(subjects)}
        rows = [(i, t, round(b + draw.gauss(t, 1), 3)) for i, b in levels.items() for t in range(3)]
        self.write(COHORT, "id,time,y", [*rows, *more_rows])

    def test_subjects_are_named_only_on_request(self):
        self.write_cohort(30, [("patient1", 0, 0.5)])
        self.assertIn("PATIENT1", self.tenon("fit", "model.toml").stderr)
        page = self.page("fit", "model.toml")
        self.assertIn("(withheld)", page)
        self.assertNotIn("patient", page.lower())
        self.assertIn("subject PATIENT0", self.page("fit", "model.toml", "--show", "subject_plot"))

    def test_many_subjects_make_a_small_page(self):
        self.write_cohort(100_000)
        page = self.page("fit", "model.toml")
        self.assertIn('<section id="trajectory_plot">', page)
        self.assertLess(len(page.encode()), 5_000_000)

    def test_many_parameters_make_a_small_page(self):
        draw = random.Random(3)
        model = (self.folder / "model.toml").read_text().replace("y ~ 1", "y ~ 0 + g")
        self.write(model, "g,y", [(f"g{i // 3}", draw.gauss(0, 1)) for i in range(600)])
        page = self.page("fit", "model.toml", "--method", "mcmc", "--show", "trace_plot[9]")
        self.assertIn('<section id="trace_plot[9]">', page)
        self.assertLess(len(page.encode()), 5_000_000)


if __name__ == "__main__":
    unittest.main()
