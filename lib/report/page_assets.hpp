// The style sheet and the script of the HTML page. Neither holds anything of the user's.
#pragma once

#include <string_view>

namespace tenon {

constexpr std::string_view kPageStyle = R"css(
:root { color-scheme: only light; }
body { max-width: 860px; margin: 0 auto; padding: 2.5rem 1.25rem 4rem; color: #222; background: #fff;
  font: 15px/1.5 Helvetica, Arial, sans-serif; font-size-adjust: ch-width .556; overflow-wrap: break-word; }
h1 { font-size: 1.3rem; line-height: 1.3; margin: 0 0 .75rem; text-wrap: balance; }
h2 { font-size: 1.1rem; margin: 2.2rem 0 .6rem; padding-bottom: .2rem;
  border-bottom: 1px solid #ccc; break-after: avoid; }
h2 code { float: right; font-size: .75rem; font-weight: 400; line-height: 2.2; color: #666; }
nav { display: flex; flex-wrap: wrap; gap: .1rem 1.1rem; font-size: .85rem; }
a { color: #005a8e; text-decoration: none; }
a:hover { text-decoration: underline; }
ul { margin: 0; padding-left: 1.2rem; }
li { margin: .3rem 0; }
#warnings ul { padding: .4rem .8rem .4rem 1.8rem; border-left: 4px solid #d55e00; background: #fdf4ec; }
figure { margin: 0; }
figure > svg { display: block; max-width: 100%; height: auto; }
figcaption, .remark, footer { margin-top: .4rem; font-size: .85rem; color: #555; }
footer { margin-top: 3rem; }
summary { margin: .4rem 0; font-size: .85rem; color: #005a8e; cursor: pointer; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .8rem; line-height: 1.35;
  font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .35rem; text-align: left; vertical-align: top; }
th { border-bottom: 1.5px solid #222; vertical-align: bottom; }
tbody { border-bottom: 1px solid #e4e4e4; break-inside: avoid; }
tbody:hover { background: #f2f7fb; }
.n { text-align: right; }
td.n { white-space: nowrap; }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: 2px solid #0072b2; }
th[aria-sort=ascending] button::after { content: "\a0\2191"; }
th[aria-sort=descending] button::after { content: "\a0\2193"; }
@media print {
  body { max-width: none; padding: 0; font-size: 10pt; }
  nav, summary { display: none; }
  details { margin-top: 1rem; }
  figure { break-inside: avoid; }
  figure > svg { max-height: 225mm; }
  .scroll { overflow: visible; }
  table { font-size: 8pt; }
  th, td { padding: 1pt 2.5pt; }
}
)css";

// Each row of a result is a tbody, with a line for each fit. A heading's clicks go round
// ascending, descending and the original order; empty cells always come last. Print unfolds all.
constexpr std::string_view kPageScript = R"js(
for (const table of document.querySelectorAll("table.sortable")) {
  const original = [...table.tBodies];
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const numeric = heading.classList.contains("n");
    const keyOf = (body) => {
      const text = [...body.rows].map((row) => row.cells[column].textContent).find(Boolean) ?? "";
      const key = numeric ? parseFloat(text.replace("inf", "Infinity")) : text;
      return key === "" || Number.isNaN(key) ? null : key;
    };
    const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    heading.addEventListener("click", () => {
      const sign = { null: 1, ascending: -1, descending: 0 }[heading.getAttribute("aria-sort")];
      for (const other of headings) other.removeAttribute("aria-sort");
      const rows = original.map((body) => ({ body, key: keyOf(body) }));
      if (sign !== 0) {
        heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        rows.sort((a, b) => a.key === null || b.key === null
          ? (a.key === null) - (b.key === null) : sign * compare(a.key, b.key));
      }
      table.append(...rows.map((row) => row.body));
    });
  });
}
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
)js";

}  // namespace tenon
