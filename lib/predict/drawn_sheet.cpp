#include "predict/drawn_sheet.hpp"

#include <algorithm>

namespace tenon {
namespace {

Design as_design(const Sheet::Column& column, int rows) {
  Design design;
  if (const auto* constant = std::get_if<Sheet::Constant>(&column)) {
    design.offset = constant->values;
  } else {
    design.fixed.push_back(
        {std::get<Sheet::Coefficient>(column).index, std::vector<double>(rows, 1)});
  }
  return design;
}

}  // namespace

LinearRows::LinearRows(const Design& design, int rows, SubjectInputs& inputs)
    : offsets_(design.offset) {
  offsets_.resize(rows);
  for (int row = 0; row < rows; ++row) {
    const auto add = [&](const auto& columns, auto input_of) {
      for (const auto& column : columns) {
        if (column.values[row] != 0) terms_.push_back({input_of(column), column.values[row]});
      }
    };
    add(design.fixed, [&](auto& column) { return inputs.coefficient(column.index); });
    add(design.lookup, [&](auto& column) { return inputs.coefficient(column.index[row]); });
    add(design.subject, [&](auto& column) { return inputs.subject_effect(column.index); });
    add(design.cluster, [&](auto& column) { return inputs.cluster_effect(column.index[row]); });
    starts_.push_back(terms_.size());
  }
}

DrawnSheet::DrawnSheet(const Sheet& sheet, SubjectInputs& inputs)
    : terms_(sheet.terms), weights_(sheet.weight) {
  weights_.resize(sheet.rows(), 1.0);
  for (const Sheet& part : sheet.parts) {
    std::vector<std::vector<int>>& owned = parts_.emplace_back(part, inputs).rows_by_owner_;
    owned.resize(rows());
    for (int row = 0; row < part.rows(); ++row) owned[part.owner[row]].push_back(row);
  }
  for (const Sheet::Column& given : sheet.columns) {
    Column& column = columns_.emplace_back();
    if (const auto* function = std::get_if<Sheet::Function>(&given)) {
      column.function = *function;
    } else if (const auto* total = std::get_if<Sheet::Total>(&given)) {
      column.part = total->part;
    } else if (const auto* design = std::get_if<Design>(&given)) {
      column.linear = LinearRows(*design, rows(), inputs);
    } else {
      column.linear = LinearRows(as_design(given, rows()), rows(), inputs);
    }
  }
}

void DrawnSheet::evaluate(Column& column, int row, const InputTable& inputs, int count) {
  const RowFunction* function = column.function.function;
  const int needed = function ? (function->variables + 1) * count : count;
  if (column.buffer.size() != needed) column.buffer = PerDraw(needed);
  column.values = column.buffer.packs();
  if (function) {
    RowBatch batch{.rows = count / kLanes, .output = column.buffer.packs()};
    for (size_t k = 0; k < column.function.inputs.size(); ++k) {
      batch.input[k] = columns_[column.function.inputs[k]].values;
      batch.stride[k] = 1;
    }
    function->run(batch);
  } else if (column.part >= 0) {
    std::ranges::fill(column.buffer, 0);
    DrawnSheet& part = parts_[column.part];
    for (const int own : part.rows_by_owner_[row]) part.add_row(own, inputs, column.buffer);
  } else {
    const std::span<const WeightedInput> terms = column.linear.terms(row);
    const double offset = column.linear.offset(row);
    if (terms.size() == 1 && terms[0].weight == 1 && offset == 0) {
      column.values = inputs[terms[0].input];
    } else {
      combine(offset, terms, inputs.data(), column.buffer.packs(), count / kLanes);
    }
  }
}

void DrawnSheet::add_row(int row, const InputTable& inputs, PerDraw& sum) {
  for (Column& column : columns_) evaluate(column, row, inputs, sum.size());
  for (const ColumnId term : terms_) add_scaled(weights_[row], columns_[term].values, sum);
}

void DrawnSheet::add_all(const InputTable& inputs, PerDraw& sum) {
  for (int row = 0; row < rows(); ++row) add_row(row, inputs, sum);
}

}  // namespace tenon
