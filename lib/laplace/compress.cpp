#include "laplace/compress.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "laplace/row_groups.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/parallel.hpp"

namespace tenon {
namespace {

// The columns of one subject's rows: [Z, X, X * centre + offset - response].
class SubjectMatrix {
 public:
  SubjectMatrix(const GaussianSheet& sheet, const std::vector<double>& centre)
      : sheet_(sheet),
        centre_(centre),
        effects_(sheet.mean.subject.size()),
        width_(effects_ + centre.size() + 1) {}

  void load(std::span<const int32_t> rows) {
    const Design& mean = sheet_.mean;
    rows_ = rows.size();
    values_.resize(rows_ * width_);
    for (size_t r = 0; r < rows_; ++r) {
      double* out = row(r);
      double residual = (mean.offset.empty() ? 0 : mean.offset[rows[r]]) - sheet_.response[rows[r]];
      for (const auto& column : mean.subject) *out++ = column.values[rows[r]];
      for (size_t j = 0; j < centre_.size(); ++j) {
        *out = mean.fixed[j].values[rows[r]];
        residual += centre_[j] * *out++;
      }
      *out = residual;
    }
  }

  // Householder reflections, after which Z is zero below as many rows as it has columns.
  void triangularise() {
    size_t rank = 0;
    for (size_t k = 0; k < effects_ && rank < rows_; ++k) {
      double squares = 0;
      for (size_t r = rank; r < rows_; ++r) squares += row(r)[k] * row(r)[k];
      if (squares > 0) reflect(rank++, k, std::sqrt(squares));
    }
  }

  void keep(size_t r, size_t place, GaussianSheet& kept) {
    const double* in = row(r);
    double fitted = 0;
    for (auto& column : kept.mean.subject) column.values[place] = *in++;
    for (size_t j = 0; j < centre_.size(); ++j) {
      fitted += centre_[j] * *in;
      kept.mean.fixed[j].values[place] = *in++;
    }
    kept.response[place] = fitted - *in;
  }

  void add_to_gram(size_t r, std::vector<double>& gram) {
    const size_t size = width_ - effects_;
    const double* in = row(r) + effects_;
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = 0; j < size; ++j) gram[i * size + j] += in[i] * in[j];
    }
  }

 private:
  double* row(size_t r) { return values_.data() + r * width_; }

  // Zeroes column k below row `top`.
  void reflect(size_t top, size_t k, double norm) {
    const double diagonal = -std::copysign(norm, row(top)[k]);
    row(top)[k] -= diagonal;
    const double scale = 1 / (diagonal * row(top)[k]);
    for (size_t j = k + 1; j < width_; ++j) {
      double dot = 0;
      for (size_t r = top; r < rows_; ++r) dot += row(r)[k] * row(r)[j];
      for (size_t r = top; r < rows_; ++r) row(r)[j] += scale * dot * row(r)[k];
    }
    for (size_t r = top; r < rows_; ++r) row(r)[k] = r == top ? diagonal : 0;
  }

  const GaussianSheet& sheet_;
  const std::vector<double>& centre_;
  size_t effects_;
  size_t width_;
  size_t rows_ = 0;
  std::vector<double> values_;
};

}  // namespace

bool can_compress(const GaussianSheet& sheet) {
  return sheet.mean.cluster.empty() && sheet.mean.lookup.empty();
}

GaussianSheet compress(const GaussianSheet& sheet, int subjects,
                       std::span<const double> coefficients, int threads, PooledRows& pooled) {
  constexpr int kLeastPerTask = 2048, kMostTasks = 64;
  const int per_task = std::max(kLeastPerTask, subjects / kMostTasks + 1);
  const RowGroups groups(sheet.owner, subjects);
  const auto kept_rows = [&](int subject) {
    return std::min(groups.of(subject).size(), sheet.mean.subject.size());
  };
  GaussianSheet kept{{}, {}, {}, sheet.log_sigma};
  std::vector<size_t> task_start;
  for (int subject = 0; subject < subjects; ++subject) {
    if (subject % per_task == 0) task_start.push_back(kept.owner.size());
    kept.owner.insert(kept.owner.end(), kept_rows(subject), subject);
  }
  const auto room = [&] { return large_vector<double>(kept.owner.size()); };
  kept.response = room();
  for (const auto& column : sheet.mean.subject) kept.mean.subject.push_back({column.index, room()});
  for (const auto& column : sheet.mean.fixed) {
    kept.mean.fixed.push_back({column.index, room()});
    pooled.coefficients.push_back(column.index);
    pooled.centre.push_back(coefficients[column.index]);
  }

  pooled.gram.assign((pooled.centre.size() + 1) * (pooled.centre.size() + 1), 0);
  std::vector<std::vector<double>> grams(task_start.size());
  parallel_for(static_cast<int>(grams.size()), threads, [&](int task, int) {
    SubjectMatrix matrix(sheet, pooled.centre);
    std::vector<double> gram(pooled.gram.size());
    size_t place = task_start[task];
    for (int subject = task * per_task; subject < std::min(subjects, (task + 1) * per_task);
         ++subject) {
      const auto rows = groups.of(subject);
      matrix.load(rows);
      matrix.triangularise();
      for (size_t r = 0; r < kept_rows(subject); ++r) matrix.keep(r, place++, kept);
      for (size_t r = kept_rows(subject); r < rows.size(); ++r) matrix.add_to_gram(r, gram);
    }
    grams[task] = std::move(gram);
  });
  for (const std::vector<double>& gram : grams) {
    std::ranges::transform(pooled.gram, gram, pooled.gram.begin(), std::plus());
  }
  return kept;
}

double pooled_squares(const PooledRows& pooled, std::span<const double> coefficients, double scale,
                      std::span<double> gradient) {
  if (pooled.gram.empty()) return 0;
  const size_t count = pooled.centre.size();
  const auto distance = [&](size_t j) {
    return coefficients[pooled.coefficients[j]] - pooled.centre[j];
  };
  double squares = pooled.gram.back();
  for (size_t i = 0; i < count; ++i) {
    const double* row = pooled.gram.data() + i * (count + 1);
    double product = row[count];
    for (size_t j = 0; j < count; ++j) product += row[j] * distance(j);
    squares += distance(i) * (product + row[count]);
    gradient[pooled.coefficients[i]] += 2 * scale * product;
  }
  return squares;
}

}  // namespace tenon
