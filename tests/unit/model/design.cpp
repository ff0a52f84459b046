#include <cmath>
#include <sstream>

#include "model/design/coding.hpp"
#include "model/design/grouping.hpp"
#include "support/test.hpp"
#include "table/interpret.hpp"
#include "table/table.hpp"

using namespace tenon;

namespace {

using Labels = std::vector<std::string>;
using Numbers = std::vector<double>;

Frame frame_of(const Table& table, const Labels& names) {
  const Cells cells = table.read({names});
  Frame frame{*cells.origin};
  for (const CellColumn& column : cells.columns) {
    std::vector<Cell> all;
    for (int row = 0; row < cells.rows(); ++row) all.push_back({&column, row});
    frame.columns.push_back(interpret(column.name, all, {.alone = true}));
  }
  return frame;
}

Table stored(const std::string& name) {
  return Table::from_file(name, test::source_path("tests/data/bases/" + name));
}

Frame fitted() { return frame_of(stored("fitted.csv"), {"x", "z", "f", "g"}); }

Coding learn(std::string_view text, const Frame& frame, const CodingOptions& options = {"x"}) {
  return Coding::learn(expand_formula(parse_expression(text, "formula")).fixed, frame, options);
}

Labels names(const Coding& coding) {
  Labels result;
  for (const CodedColumn& column : coding.columns()) result.push_back(column.name);
  return result;
}

}  // namespace

TEST(matrices_equal_those_of_r_on_fitted_and_new_rows) {
  const Frame frame = fitted(), other = frame_of(stored("new.csv"), {"x", "z", "f", "g"});
  const Cells cases = stored("matrices.csv").read({{"formula", "values"}});
  CHECK(cases.rows() > 30);
  for (int c = 0; c < cases.rows(); ++c) {
    const std::string_view text = cases.columns[0].text(c);
    const Coding coding(learn(text, frame).state());
    std::istringstream from_r{std::string(cases.columns[1].text(c))};
    double expected = 0;
    for (const Frame* rows : {&frame, &other}) {
      for (const Numbers& column : coding.values(*rows)) {
        for (const double value : column) {
          test::check(bool(from_r >> expected), text, __FILE__, __LINE__);
          test::check_near(value, expected, 1e-10 * (1 + std::abs(expected)), text, __FILE__,
                           __LINE__);
        }
      }
    }
    test::check(!(from_r >> expected), text, __FILE__, __LINE__);
  }
}

TEST(columns_are_named_as_typed) {
  CHECK(names(learn("ns(x, 2) * g + I(z ^ 2)", fitted())) ==
        Labels{"Intercept", "ns(x)1", "ns(x)2", "g=v", "I(z^2)", "ns(x)1:g=v", "ns(x)2:g=v"});
  const Frame odd = frame_of(Table::from_csv("t", "d,g\n10,\"a,b\"\n2,x]\n2,A\n"), {"d", "g"});
  CHECK(names(learn("factor(d) + g", odd)) ==
        Labels{"Intercept", "factor(d)=10", "g=`a,b`", "g=`x]`"});
  CHECK_ERROR(learn("ns(x, 2) + ns(x, 3)", fitted()), "ns(x)1");
}

TEST(an_implicit_intercept_has_no_column_but_keeps_contrasts) {
  for (const char* text : {"f", "0 + f"}) {
    CHECK(names(learn(text, fitted(), {.implicit_intercept = true})) == Labels{"f=b", "f=c"});
  }
}

TEST(an_association_is_coded_as_a_number) {
  const Coding coding = learn("0 + value(y) + value(y):g + slope(y):f", fitted());
  CHECK(names(coding) ==
        Labels{"value(y)", "value(y):g=v", "slope(y):f=a", "slope(y):f=b", "slope(y):f=c"});
  CHECK(coding.columns()[1].associations.at(0).outcome == "y");
  CHECK(coding.values(fitted())[0] == Numbers(15, 1.0));
}

TEST(slopes_match_differences_at_any_rows_and_times) {
  const Frame frame = fitted();
  const Coding coding = learn(
      "ns(x, 3) * f + bs(sqrt(x), 5):z + poly(x, 3):log1p(x) + poly(x + z, 2, raw = TRUE) + "
      "scale(x):I(x > 2)",
      frame);
  const std::vector<int32_t> rows = {4, 0, 4, 2, 7};
  const Numbers times = {0.01, 1.3, 2.6, 5, 30};
  Numbers before = times, after = times;
  for (double& t : before) t *= 1 - 1e-6;
  for (double& t : after) t *= 1 + 1e-6;
  const auto slopes = coding.slopes({frame, rows, "x", times});
  const auto low = coding.values({frame, rows, "x", before});
  const auto high = coding.values({frame, rows, "x", after});
  for (int c = 0; c < coding.size(); ++c) {
    for (size_t i = 0; i < rows.size(); ++i) {
      CHECK_NEAR(slopes[c][i], (high[c][i] - low[c][i]) / (after[i] - before[i]),
                 1e-6 * (1 + std::abs(slopes[c][i])));
    }
  }
}

TEST(shapes_in_time_are_known) {
  const std::pair<const char*, int> degrees[] = {{"I(x > 2)", 0},
                                                 {"x:z", 1},
                                                 {"pmax(x - 2, 0)", 1},
                                                 {"bs(x, degree = 1)", 1},
                                                 {"x:I(x^2 / z)", 3},
                                                 {"ns(x, 2)", 3},
                                                 {"log1p(x)", TimeShape::kNotPolynomial},
                                                 {"I(x^0.5)", TimeShape::kNotPolynomial}};
  for (const auto& entry : degrees) {
    const Coding coding = learn(entry.first, fitted());
    CHECK(!coding.time_shape(0).varies && coding.time_shape(1).varies);
    CHECK(coding.time_shape(1).degree == entry.second);
  }
}

TEST(breaks_are_at_knots_and_switches) {
  const Frame frame = frame_of(Table::from_csv("t", "x,at\n0,1.5\n9,20\n"), {"x", "at"});
  const TimeBreaks breaks =
      learn("ns(log1p(x), knots = 1) + I(x > 2) + abs(2 * x - 7) + I(x >= at)", frame)
          .time_breaks(frame, 0, 8);
  CHECK(breaks.common.size() == 3 && breaks.common[1] == 2 && breaks.common[2] == 3.5);
  CHECK_NEAR(breaks.common[0], std::expm1(1.0), 1e-14);
  CHECK(breaks.by_row == std::vector<Numbers>{{1.5}, {}});
}

TEST(running_time_learns_its_knots_from_the_sample) {
  const Frame frame = fitted();
  const std::vector<int32_t> rows = {0, 1, 2};
  const Numbers times = {9, 1, 4};
  const Coding coding =
      learn("ns(t, 2)", frame, {.time = "t", .time_sample = Rows(frame, rows, "t", times)});
  CHECK(coding.state().variables[0].knots == Numbers{1, 4, 9});
}

TEST(knots_stay_off_a_boundary_that_holds_most_rows) {
  const auto knots = [](const char* term) {
    const Table table = Table::from_csv("t", "x\n0\n0\n0\n0\n0\n0\n1\n2\n4\n8\n");
    return learn(term, frame_of(table, {"x"})).state().variables[0].knots;
  };
  CHECK(knots("ns(x, 3)") == Numbers{0, 0.125, 1, 8});  // R's rule
  CHECK(knots("ns(x, 2)") == Numbers{0, 2, 8});
  CHECK(knots("bs(-x, 4)") == Numbers{-8, -2, 0});
}

TEST(what_cannot_be_coded_is_refused) {
  const Frame other = frame_of(Table::from_csv("new.csv", "x,f\n1,a\n0,d\n"), {"x", "f"});
  CHECK_ERROR(learn("f", fitted()).values(other), "new.csv, line 3", "\"d\" is a new level");
  CHECK_ERROR(learn("log(x)", fitted()).values(other), "line 3", "log(x)", "x is 0");
  CHECK_ERROR(learn("poly(x, 2)", other), "2 different values");
  CHECK_ERROR(learn("ns(x, knots = 3)", other), "knot at 3");
  CHECK_ERROR(learn("factor(x > 5)", other), "one level");
  CHECK_ERROR(learn("poly(x, 20, TRUE):poly(z, 20, TRUE):poly(x + z, 20, TRUE)", fitted()),
              "limit");
}

TEST(groups_join_the_levels_of_several_frames) {
  const Frame a = frame_of(Table::from_csv("a", "s,c\nz,p\ny,q\nz,p\n"), {"s", "c"});
  const Frame b = frame_of(Table::from_csv("b", "s,c\nx,q\ny,p\n"), {"s", "c"});
  const std::vector<const Frame*> both = {&a, &b};
  CHECK(group_levels(both, Labels{"s"}) == Labels{"x", "y", "z"});
  CHECK(group_levels(both, Labels{"s", "c"}) == Labels{"x:q", "y:p", "y:q", "z:p"});
  CHECK(group_codes(a, Labels{"s", "c"}, Labels{"x:q", "z:p"}) == std::vector<int32_t>{1, -1, 1});
}
