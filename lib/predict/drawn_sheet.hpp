// A sheet of one subject's rows, evaluated a row at a time at all the draws.
#pragma once

#include <span>
#include <vector>

#include "family/sheet.hpp"
#include "predict/subject_inputs.hpp"

namespace tenon {

// Per row, an offset and the inputs with weights other than zero.
class LinearRows {
 public:
  LinearRows() = default;
  LinearRows(const Design& design, int rows, SubjectInputs& inputs);

  double offset(int row) const { return offsets_[row]; }
  std::span<const WeightedInput> terms(int row) const {
    return {terms_.data() + starts_[row], starts_[row + 1] - starts_[row]};
  }

 private:
  std::vector<double> offsets_;
  std::vector<size_t> starts_{0};
  std::vector<WeightedInput> terms_;
};

// For one thread.
class DrawnSheet {
 public:
  DrawnSheet(const Sheet& sheet, SubjectInputs& inputs);

  int rows() const { return static_cast<int>(weights_.size()); }
  // Adds the row's weighted terms. The inputs have at least as many draws as the sum.
  void add_row(int row, const InputTable& inputs, PerDraw& sum);
  void add_all(const InputTable& inputs, PerDraw& sum);

 private:
  // It is a function, or else the total of a part, or else linear.
  struct Column {
    Sheet::Function function{};
    int part = -1;
    LinearRows linear{};
    PerDraw buffer{};
    const Pack* values = nullptr;  // in the current row
  };

  void evaluate(Column& column, int row, const InputTable& inputs, int count);

  std::vector<Column> columns_;
  std::vector<DrawnSheet> parts_;
  std::vector<std::vector<int>> rows_by_owner_;  // of a part
  std::vector<ColumnId> terms_;
  std::vector<double> weights_;
};

}  // namespace tenon
