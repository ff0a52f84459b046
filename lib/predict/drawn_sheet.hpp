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

  int size() const { return static_cast<int>(ends_.size()); }
  double offset(int row) const { return ends_[row].offset; }
  std::span<const WeightedInput> terms() const { return terms_; }
  std::span<const WeightedInput> terms(int row) const {
    return {terms_.data() + (row == 0 ? 0 : ends_[row - 1].term), terms_.data() + ends_[row].term};
  }

 private:
  struct End {
    size_t term;
    double offset;
  };

  std::vector<End> ends_;
  std::vector<WeightedInput> terms_;
};

// For one thread.
class DrawnSheet {
 public:
  DrawnSheet(const Sheet& sheet, SubjectInputs& inputs);

  int rows() const { return static_cast<int>(weights_.size()); }
  // What its rows are, if that is linear in the inputs; else null.
  const LinearRows* as_linear() const;
  const LinearRows& rows_of(ColumnId design) const { return columns_[design].linear; }
  bool reads(int input) const;
  // Leaves out the terms that no unknown effect enters. Returns whether any remain.
  bool keep_terms_with_effects();

  // Adds the row's weighted terms. The inputs have at least as many draws as the sum.
  void add_row(int row, const InputTable& inputs, PerDraw& sum);
  void add_all(const InputTable& inputs, PerDraw& sum);

 private:
  struct Column {
    enum class Kind { idle, constant, input, linear, function, total };

    Kind kind = Kind::idle;
    bool has_effects = false;
    bool is_steady = false;  // the same in every row
    int source = 0;          // the input, or the part
    std::vector<double> constants{};
    LinearRows linear{};
    Sheet::Function function{};
    PerDraw buffer{};
    const Pack* values = nullptr;  // in the current row and block
  };

  Column make_column(const Sheet::Column& given, SubjectInputs& inputs) const;
  void add_rows(int first_row, int end_row, const InputTable& inputs, PerDraw& sum);
  // A block of packs starts at the inputs' pack `first`. After its first row, steady columns stand.
  void add_block(int row, bool is_first_row, const InputTable& inputs, int first,
                 std::span<Pack> sum);
  void evaluate(Column& column, int row, const InputTable& inputs, int first, int packs);

  std::vector<Column> columns_;
  std::vector<DrawnSheet> parts_;
  std::vector<std::vector<int>> rows_by_owner_;  // of a part
  std::vector<ColumnId> terms_;
  std::vector<double> weights_;
};

}  // namespace tenon
