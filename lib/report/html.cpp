// A report as one page that needs no other file and no network.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "numeric/error.hpp"
#include "report/lettering.hpp"
#include "report/page_assets.hpp"
#include "report/plot/svg.hpp"
#include "report/render.hpp"
#include "report/stripes.hpp"

namespace tenon {
namespace {

constexpr size_t kMostTableRows = 2000;  // of one table
constexpr size_t kMostColumns = 13;
constexpr size_t kMostOpenRows = 30;  // of a table that text leaves out

const char* alignment(const Stripe& stripe) { return stripe.numeric() ? " class=n" : ""; }

// `lines` lines from `first` on, as one body, which sorting keeps together.
std::string table_body(const std::vector<Stripe>& stripes, size_t first, size_t lines) {
  std::string out = "<tbody>";
  for (size_t line = first; line < first + lines; ++line) {
    out += "<tr>";
    for (const Stripe& stripe : stripes) {
      out += fmt::format("<td{}>{}", alignment(stripe), escaped(stripe[line]));
    }
  }
  return out + "</tbody>\n";
}

std::string sortable_table(std::vector<Stripe> stripes, size_t rows) {
  const size_t lines = (stripes.front().size() - 1) / rows;
  std::erase_if(stripes, std::mem_fn(&Stripe::is_blank));
  std::string out = "<div class=scroll><table class=sortable><thead><tr>";
  for (const Stripe& stripe : stripes) {
    std::string heading(stripe[0]);
    std::replace(heading.begin(), heading.end(), '_', ' ');  // so that it can wrap
    out += fmt::format("<th scope=col{}><button>{}</button>", alignment(stripe), escaped(heading));
  }
  out += "</thead>\n";
  for (size_t row = 0; row < rows; ++row) out += table_body(stripes, 1 + row * lines, lines);
  return out + "</table></div>\n";
}

std::string folded(std::string_view summary, std::string_view content) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", summary, content);
}

// A table too wide for the page leaves its details to a second one.
std::string fitted_to_page(ResultTable table) {
  const size_t rows = table.rows();
  std::vector<Stripe> all = stripes_of(table, true);
  std::vector<Stripe> main = stripes_of(table, false);
  if (all.size() <= kMostColumns || main.size() == all.size()) return sortable_table(all, rows);
  table.columns.erase(
      std::remove_if(table.columns.begin() + 1, table.columns.end(),
                     [](const ResultTable::Column& column) { return !column.detail; }),
      table.columns.end());
  return sortable_table(main, rows) +
         folded("More columns", sortable_table(stripes_of(table, true), rows));
}

std::string capped_table(ResultTable table) {
  const size_t rows = table.rows();
  if (rows <= kMostTableRows) return fitted_to_page(std::move(table));
  for (ResultTable::Column& column : table.columns) {
    column.style == Style::text ? column.text.resize(kMostTableRows)
                                : column.numbers.resize(kMostTableRows);
  }
  return fitted_to_page(std::move(table)) +
         fmt::format(
             "<p class=remark>These are the first {} of {} rows. CSV and JSON hold them all.</p>\n",
             kMostTableRows, rows);
}

std::string record_table(const ResultTable& table) {
  const std::vector<Stripe> stripes = record_stripes(table);
  std::string out = "<table>";
  for (size_t line = 0; line < table.columns.size(); ++line) out += table_body(stripes, line, 1);
  return out + "</table>\n";
}

std::string sentences(const ResultTable& table, bool with_labels) {
  std::string out = "<ul>\n";
  for (const std::string& text : table.columns.front().text) {
    out += "<li>" + escaped(with_labels ? text : without_subject_labels(text)) + "\n";
  }
  return out + "</ul>\n";
}

// A figure that does not suit the model gives the reason, and the rest of the page stands.
std::string captioned_figure(const Part& part) {
  try {
    const Figure figure = part.figure();
    if (figure.panels.empty()) return "";
    return fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n",
                       render_svg(figure, part.title), escaped(figure.caption));
  } catch (const Error& error) {
    if (error.status() >= Status::cancelled) throw;
    return fmt::format("<p class=remark>Not drawn: {}</p>\n",
                       escaped(without_subject_labels(error.what())));
  }
}

// Empty if the part has nothing to show.
std::string content(const Part& part) {
  if (part.figure) return captioned_figure(part);
  ResultTable table = part.table();
  if (table.rows() == 0) return "";
  if (part.shape == Part::Shape::list) return sentences(table, part.asked_for);
  if (part.shape == Part::Shape::record) return record_table(table);
  const size_t rows = table.rows();
  const std::string shown = capped_table(std::move(table));
  const bool is_appendix = part.shown == Part::Shown::in_json && rows > kMostOpenRows;
  return is_appendix ? folded(fmt::format("{} rows", rows), shown) : shown;
}

// What a reader must not miss comes first, and the record of the run last.
std::vector<const Part*> page_order(const Report& report) {
  const auto place = [](const Part* part) {
    if (part->name == "findings" || part->name == "judgement") return 0;
    if (part->name == "warnings") return 1;
    if (part->name == "outcomes") return 2;
    if (part->name == "priors" || part->name == "notes") return 4;
    if (part->shape == Part::Shape::record) return 5;
    return part->shown == Part::Shown::in_json ? 4 : 3;
  };
  std::vector<const Part*> parts;
  for (const Part& part : report.parts()) {
    if (part.shown != Part::Shown::on_request) parts.push_back(&part);
  }
  std::stable_sort(parts.begin(), parts.end(),
                   [&](const Part* a, const Part* b) { return place(a) < place(b); });
  return parts;
}

}  // namespace

std::string render_html(const Report& report, const Part* part) {
  std::string links;
  std::string sections;
  for (const Part* each : part != nullptr ? std::vector{part} : page_order(report)) {
    const std::string body = content(*each);
    if (body.empty()) continue;
    const std::string name = escaped(each->name);
    const std::string title = escaped(each->title);
    links += fmt::format("<a href=\"#{}\">{}</a>\n", name, title);
    sections += fmt::format("<section id=\"{0}\"><h2>{1} <code>{0}</code></h2>\n{2}</section>\n",
                            name, title, body);
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<nav>
{2}</nav>
<main>
{3}</main>
<footer>Made by tenon {4}.</footer>
<script>{5}</script>
</body>
</html>
)",
                     escaped(report.headline()), kPageStyle, links, sections, TENON_VERSION,
                     kPageScript);
}

}  // namespace tenon
