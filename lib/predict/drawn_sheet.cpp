#include "predict/drawn_sheet.hpp"

#include <algorithm>

namespace tenon {
namespace {

constexpr int kBlockPacks = 32;  // so that all of a sheet's columns stay in the nearest cache

}  // namespace

LinearRows::LinearRows(const Design& design, int rows, SubjectInputs& inputs) : ends_(rows) {
  terms_.resize(rows * (design.fixed.size() + design.lookup.size() + design.subject.size() +
                        design.cluster.size()));
  size_t count = 0;
  for (int row = 0; row < rows; ++row) {
    const auto add = [&](const auto& columns, auto input_of) {
      for (const auto& column : columns) {
        if (column.values[row] != 0) terms_[count++] = {input_of(column), column.values[row]};
      }
    };
    add(design.fixed, [&](auto& column) { return inputs.coefficient(column.index); });
    add(design.lookup, [&](auto& column) { return inputs.coefficient(column.index[row]); });
    add(design.subject, [&](auto& column) { return inputs.subject_effect(column.index); });
    add(design.cluster, [&](auto& column) { return inputs.cluster_effect(column.index[row]); });
    ends_[row] = {count, design.offset.empty() ? 0 : design.offset[row]};
  }
  terms_.resize(count);
}

DrawnSheet::DrawnSheet(const Sheet& sheet, SubjectInputs& inputs)
    : terms_(sheet.terms), weights_(sheet.weight) {
  weights_.resize(sheet.rows(), 1.0);
  for (const Sheet& part : sheet.parts) {
    std::vector<std::vector<int>>& owned = parts_.emplace_back(part, inputs).rows_by_owner_;
    owned.resize(rows());
    for (int row = 0; row < part.rows(); ++row) owned[part.owner[row]].push_back(row);
  }
  columns_.reserve(sheet.columns.size());
  for (const Sheet::Column& given : sheet.columns) columns_.push_back(make_column(given, inputs));
}

DrawnSheet::Column DrawnSheet::make_column(const Sheet::Column& given,
                                           SubjectInputs& inputs) const {
  using Kind = Column::Kind;
  if (const auto* constant = std::get_if<Sheet::Constant>(&given))
    return {.kind = Kind::constant, .constants = constant->values};
  if (const auto* coefficient = std::get_if<Sheet::Coefficient>(&given))
    return {
        .kind = Kind::input, .is_steady = true, .source = inputs.coefficient(coefficient->index)};
  if (const auto* total = std::get_if<Sheet::Total>(&given)) {
    return {.kind = Kind::total,
            .has_effects = std::ranges::any_of(parts_[total->part].columns_, &Column::has_effects),
            .source = total->part};
  }
  if (const auto* function = std::get_if<Sheet::Function>(&given)) {
    return {.kind = Kind::function,
            .has_effects = std::ranges::any_of(function->inputs,
                                               [&](ColumnId k) { return columns_[k].has_effects; }),
            .is_steady = std::ranges::all_of(function->inputs,
                                             [&](ColumnId k) { return columns_[k].is_steady; }),
            .function = *function};
  }
  Column column{.kind = Kind::linear, .linear = {std::get<Design>(given), rows(), inputs}};
  column.has_effects = std::ranges::any_of(
      column.linear.terms(), [&](const WeightedInput& term) { return !inputs.known(term.input); });
  return column;
}

const LinearRows* DrawnSheet::as_linear() const {
  const bool plain = terms_.size() == 1 && columns_[terms_[0]].kind == Column::Kind::linear &&
                     std::ranges::count(weights_, 1.0) == rows();
  return plain ? &columns_[terms_[0]].linear : nullptr;
}

bool DrawnSheet::reads(int input) const {
  return std::ranges::any_of(columns_, [&](const Column& column) {
    if (column.kind == Column::Kind::input) return column.source == input;
    if (column.kind == Column::Kind::total) return parts_[column.source].reads(input);
    const std::span<const WeightedInput> terms = column.linear.terms();
    return std::ranges::find(terms, input, &WeightedInput::input) != terms.end();
  });
}

bool DrawnSheet::keep_terms_with_effects() {
  std::erase_if(terms_, [&](ColumnId term) { return !columns_[term].has_effects; });
  for (auto k = static_cast<ColumnId>(columns_.size()) - 1; k >= 0; --k) {
    const auto takes = [k](const Column& column) {
      return std::ranges::count(column.function.inputs, k) > 0;
    };
    if (std::ranges::count(terms_, k) == 0 && std::ranges::none_of(columns_, takes))
      columns_[k] = {};
  }
  return !terms_.empty();
}

void DrawnSheet::evaluate(Column& column, int row, const InputTable& inputs, int first, int packs) {
  using Kind = Column::Kind;
  const auto room = [&](int needed) {
    if (column.buffer.size() < needed * kLanes) column.buffer = PerDraw::unset(needed * kLanes);
    column.values = column.buffer.packs();
    return std::span(column.buffer.packs(), needed);
  };
  if (column.kind == Kind::constant) {
    room(1)[0] = broadcast(column.constants[row]);
  } else if (column.kind == Kind::input) {
    column.values = inputs[column.source] + first;
  } else if (column.kind == Kind::linear) {
    combine(column.linear.offset(row), column.linear.terms(row), inputs.data(), first, room(packs));
  } else if (column.kind == Kind::function) {
    const RowFunction& function = *column.function.function;
    RowBatch batch{.rows = packs, .output = room((function.variables + 1) * packs).data()};
    for (size_t k = 0; k < column.function.inputs.size(); ++k) {
      const Column& read = columns_[column.function.inputs[k]];
      batch.input[k] = read.values;
      batch.stride[k] = read.kind == Kind::constant ? 0 : 1;
    }
    function.run(batch);
  } else if (column.kind == Kind::total) {
    const std::span<Pack> total = room(packs);
    std::ranges::fill(total, Pack{});
    DrawnSheet& part = parts_[column.source];
    const std::vector<int>& owned = part.rows_by_owner_[row];
    for (const int own : owned) part.add_block(own, own == owned.front(), inputs, first, total);
  }
}

void DrawnSheet::add_block(int row, bool is_first_row, const InputTable& inputs, int first,
                           std::span<Pack> sum) {
  for (Column& column : columns_) {
    if (is_first_row || !column.is_steady)
      evaluate(column, row, inputs, first, static_cast<int>(sum.size()));
  }
  for (const ColumnId term : terms_) {
    const Column& column = columns_[term];
    if (column.kind != Column::Kind::constant) {
      add_scaled(weights_[row], column.values, sum);
      continue;
    }
    for (Pack& pack : sum) add_scaled(weights_[row], column.values, {&pack, 1});
  }
}

void DrawnSheet::add_rows(int first_row, int end_row, const InputTable& inputs, PerDraw& sum) {
  const int packs = sum.size() / kLanes;
  for (int first = 0; first < packs; first += kBlockPacks) {
    const std::span block(sum.packs() + first, std::min(kBlockPacks, packs - first));
    for (int row = first_row; row < end_row; ++row)
      add_block(row, row == first_row, inputs, first, block);
  }
}

void DrawnSheet::add_row(int row, const InputTable& inputs, PerDraw& sum) {
  add_rows(row, row + 1, inputs, sum);
}

void DrawnSheet::add_all(const InputTable& inputs, PerDraw& sum) {
  add_rows(0, rows(), inputs, sum);
}

}  // namespace tenon
