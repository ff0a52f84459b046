#include "family/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "numeric/constants.hpp"

namespace tenon {
namespace {

using Values = std::vector<double>;

// Rows go through a function this many packs at a time, so that its buffers fit on the stack.
constexpr int kChunkPacks = 16;

Values run_function(const Sheet::Function& column, const std::vector<Values>& columns, int rows) {
  Pack input[kMaxRowInputs][kChunkPacks];
  Pack output[(kMaxRowInputs + 1) * kChunkPacks];
  Values result(rows);
  for (int first = 0; first < rows; first += kChunkPacks * kLanes) {
    const int count = std::min(rows - first, kChunkPacks * kLanes);
    RowBatch batch{.rows = packs_for(count), .output = output};
    for (size_t k = 0; k < column.inputs.size(); ++k) {
      const double* source = columns[column.inputs[k]].data() + first;
      input[k][batch.rows - 1] = broadcast(source[count - 1]);
      std::memcpy(input[k], source, count * sizeof(double));
      batch.input[k] = input[k];
      batch.stride[k] = 1;
    }
    column.function->run(batch);
    std::memcpy(result.data() + first, output, count * sizeof(double));
  }
  return result;
}

// Evaluates the columns of a sheet, or of a part, in order.
class Evaluator {
 public:
  Evaluator(const Sheet& sheet, std::span<const int32_t> subject, const Unknowns& unknowns)
      : sheet_(sheet), subject_(subject), unknowns_(unknowns) {}

  std::vector<Values> first_columns(size_t count) && {
    columns_.reserve(count);
    while (columns_.size() < count) {
      columns_.push_back(std::visit(*this, sheet_.columns[columns_.size()]));
    }
    return std::move(columns_);
  }

  Values terms() && {
    std::vector<Values> columns = std::move(*this).first_columns(sheet_.columns.size());
    if (sheet_.terms.size() == 1) return weighted(std::move(columns[sheet_.terms.front()]));
    Values sum(sheet_.rows());
    for (const ColumnId term : sheet_.terms) {
      for (size_t row = 0; row < sum.size(); ++row) sum[row] += columns[term][row];
    }
    return weighted(std::move(sum));
  }

  Values operator()(const Sheet::Constant& column) const { return column.values; }
  Values operator()(const Sheet::Coefficient& column) const {
    return Values(sheet_.rows(), unknowns_.coefficients[column.index]);
  }
  Values operator()(const Design& design) const { return evaluate(design, subject_, unknowns_); }
  Values operator()(const Sheet::Function& column) const {
    return run_function(column, columns_, sheet_.rows());
  }
  Values operator()(const Sheet::Total& column) const {
    const Sheet& part = sheet_.parts[column.part];
    std::vector<int32_t> subject(part.rows());
    for (int row = 0; row < part.rows(); ++row) subject[row] = subject_[part.owner[row]];
    const Values terms = Evaluator(part, subject, unknowns_).terms();
    Values total(sheet_.rows());
    for (int row = 0; row < part.rows(); ++row) total[part.owner[row]] += terms[row];
    return total;
  }

 private:
  Values weighted(Values terms) const {
    for (size_t row = 0; row < sheet_.weight.size(); ++row) terms[row] *= sheet_.weight[row];
    return terms;
  }

  const Sheet& sheet_;
  std::span<const int32_t> subject_;
  const Unknowns& unknowns_;
  std::vector<Values> columns_;
};

void add_gaussian(const GaussianSheet& sheet, const Unknowns& unknowns, Values& per_subject) {
  const Values mean = evaluate(sheet.mean, sheet.owner, unknowns);
  const double log_sigma = unknowns.coefficients[sheet.log_sigma];
  const double inverse_sigma = std::exp(-log_sigma);
  for (size_t row = 0; row < mean.size(); ++row) {
    const double z = (sheet.response[row] - mean[row]) * inverse_sigma;
    per_subject[sheet.owner[row]] -= 0.5 * z * z + log_sigma + kLogSqrtTwoPi;
  }
}

}  // namespace

std::vector<Values> evaluate_columns(const Sheet& sheet, const Unknowns& unknowns) {
  return Evaluator(sheet, sheet.owner, unknowns).first_columns(sheet.columns.size());
}

Values evaluate_column(const Sheet& sheet, ColumnId column, const Unknowns& unknowns) {
  return std::move(Evaluator(sheet, sheet.owner, unknowns).first_columns(column + 1).back());
}

Values evaluate_terms(const Sheet& sheet, const Unknowns& unknowns) {
  return Evaluator(sheet, sheet.owner, unknowns).terms();
}

Values log_likelihood(const Likelihood& likelihood, const Unknowns& unknowns) {
  Values per_subject = likelihood.constant;
  per_subject.resize(likelihood.subjects);
  for (const Sheet& sheet : likelihood.sheets) {
    const Values terms = evaluate_terms(sheet, unknowns);
    for (int row = 0; row < sheet.rows(); ++row) per_subject[sheet.owner[row]] += terms[row];
  }
  for (const GaussianSheet& sheet : likelihood.gaussian) add_gaussian(sheet, unknowns, per_subject);
  return per_subject;
}

}  // namespace tenon
