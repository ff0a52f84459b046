#include "report/render.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstdlib>

#include "numeric/random.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

std::string rendered(const ResultTable& table, std::string_view format) {
  const Report report("", {ready_part("part", "Title", table)}, {});
  return render(report, &report.part("part"), format);
}

}  // namespace

TEST(text_is_aligned_and_keeps_the_digits_that_matter) {
  ResultTable table;
  table.add_text("name", {"\xC3\xA9", "big", "tiny", "a\x1b"});
  table.add_numbers("mean", Style::estimate, {-0.00001, 1234567.89, 1.23456e-9, NAN});
  table.scale = {0.5, 20, 2e-10, 1};
  CHECK(rendered(table, "text") ==
        "Title\n"
        "  name        mean\n"
        "  \xC3\xA9          0.000\n"
        "  big    1234567.9\n"
        "  tiny   1.235e-09\n"
        "  a\\x1b          -\n");
}

TEST(decimals_round_as_the_library_rounds_them) {
  Random random(4, 0);
  std::vector values{0.0625,  0.1875,         1.0005, -2.0015, 0.9996,
                     -0.0006, 999999999.9996, 1e15,   -1e300};
  for (int k = 0; k < 2000; ++k)
    values.push_back((k % 2 ? 1 : -1) * std::pow(10, 14 * random.uniform() - 3));
  for (const double value : values) {
    ResultTable table;
    table.add_numbers("x", Style::thousandths, {value});
    CHECK(rendered(table, "text").ends_with(fmt::format("x\n  {:.3f}\n", value)));
  }
}

TEST(groups_stack_in_text_nest_in_json_and_prefix_in_csv) {
  ResultTable table;
  table.add_text("name", {"x"});
  table.add_numbers("n", Style::count, {1}).group = "a";
  table.add_numbers("n", Style::count, {NAN}).group = "b";
  CHECK(rendered(table, "text") == "Title\n  name     n\n  x     a  1\n        b  -\n");
  CHECK(rendered(table, "csv") == "name,a_n,b_n\nx,1,NA\n");
  std::string json = rendered(table, "json");
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  CHECK(json == R"([{"name":"x","a":{"name":"x","n":1},"b":{"name":"x","n":null}}])");
}

TEST(labels_stay_text_in_a_spreadsheet) {
  ResultTable table;
  table.add_text("=1+1", {"-x", "@a,\"b\"", "-1.5", ">=65", "HER2+"});
  CHECK(rendered(table, "csv") == "'=1+1\n'-x\n\"'@a,\"\"b\"\"\"\n-1.5\n>=65\nHER2+\n");
}

TEST(numbers_read_back_exactly) {
  Random random(3, 0);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto value = std::bit_cast<double>(random.bits());
    if (!std::isfinite(value)) continue;
    ResultTable table;
    table.add_numbers("x", Style::estimate, {value});
    const std::string json = rendered(table, "json");
    CHECK(std::strtod(rendered(table, "csv").c_str() + 2, nullptr) == value);
    CHECK(std::strtod(json.c_str() + json.find(':') + 1, nullptr) == value);
  }
}

TEST(parts_are_shown_and_hidden_on_request) {
  const std::vector<Part> parts = {list_part("notes", "Notes", "note", {"One."})};
  CHECK(render(Report("Head", parts, {}), nullptr, "text") == "Head\n\nNotes\n  - One.\n");
  ReportOptions options;
  options.hide = {"notes"};
  CHECK(render(Report("Head", parts, options), nullptr, "json") == "{}\n");
  options.show = {"note"};
  CHECK_ERROR(Report("Head", parts, options), "\"note\"", "notes and contents");
}
