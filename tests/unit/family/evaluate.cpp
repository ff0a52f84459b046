#include "family/evaluate.hpp"

#include <cmath>

#include "family/design.hpp"
#include "family/expression.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

const std::vector<double> kCoefficients = {2, 3};
const std::vector<double> kShared = {10, 20};
const std::vector<double> kEffects = {0, 100, 0, 200};
const Unknowns kUnknowns{kCoefficients, kShared, kEffects, 2};

Design full_design() {
  return {.offset = {0.5, 0.25},
          .fixed = {{1, {1, 2}}},
          .lookup = {{{0, 1}, {1, -1}}},
          .subject = {{1, {1, 2}}},
          .cluster = {{{1, 0}, {1, 3}}}};
}

}  // namespace

TEST(a_design_sums_all_its_kinds_of_terms) {
  CHECK(evaluate(full_design(), std::vector{1, 0}, kUnknowns) == std::vector{225.5, 233.25});
  CHECK(evaluate(full_design(), std::vector{1, 0}, {kCoefficients, kShared}) ==
        std::vector{25.5, 33.25});
}

TEST(rows_of_a_design_can_be_taken_and_scaled) {
  Design design = take_rows(full_design(), std::vector{1, 1, 0});
  scale_rows(design, std::vector{1.0, -2.0, 2.0});
  CHECK(evaluate(design, std::vector{0, 0, 1}, kUnknowns) == std::vector{233.25, -466.5, 451.0});
}

TEST(parts_read_the_subject_of_their_owner) {
  Sheet part;
  part.owner = {1, 0, 1};
  part.weight = {1, 2, 3};
  Design effect;
  effect.subject = {{1, {1, 1, 1}}};
  part.terms = {part.add(effect)};

  Sheet sheet;
  sheet.owner = {1, 0};
  sheet.weight = {1, 0.5};
  sheet.parts = {part};
  const Expression total{&sheet, sheet.add(Sheet::Total{0})};
  add_term(total * coefficient(sheet, 0));
  CHECK(log_likelihood({2, {sheet}, {}, {1, 2}}, kUnknowns) == std::vector{401.0, 802.0});
}

TEST(functions_cover_any_number_of_rows) {
  for (const int rows : {0, 1, 8, 129, 300}) {
    Sheet sheet;
    sheet.owner.resize(rows);
    std::vector<double> x(rows);
    for (int row = 0; row < rows; ++row) x[row] = row / 100.0;
    const auto values = evaluate_column(sheet, exp(constant(sheet, x)).column, {});
    CHECK(std::ssize(values) == rows);
    for (int row = 0; row < rows; ++row) CHECK_NEAR(values[row], std::exp(x[row]), 1e-13);
  }
}
