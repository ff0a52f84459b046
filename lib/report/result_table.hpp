// A table of results, with what a renderer needs to lay it out.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace tenon {

// How a column is printed for people. JSON and CSV keep every digit.
enum class Style {
  text,
  count,       // rounded to a whole number
  estimate,    // to the digits that its row's scale warrants
  hundredths,  // with two decimals
  thousandths,
};

struct ResultTable {
  struct Column {
    std::string name;
    Style style;
    std::vector<double> numbers{};  // NaN where undefined
    std::vector<std::string> text{};
    // Columns that repeat for each of several fits carry its label.
    std::string group{};
    bool detail = false;    // left out of text
    std::string heading{};  // a shorter name for text, if any

    std::string full_name() const { return group.empty() ? name : group + "_" + name; }
    size_t size() const { return style == Style::text ? text.size() : numbers.size(); }
  };

  std::vector<Column> columns;
  std::vector<double> scale;  // per row, usually its posterior sd; or empty

  size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }

  Column& add_text(std::string name, std::vector<std::string> cells) {
    return columns.emplace_back(Column{std::move(name), Style::text, {}, std::move(cells)});
  }
  Column& add_numbers(std::string name, Style style, std::vector<double> cells) {
    return columns.emplace_back(Column{std::move(name), style, std::move(cells)});
  }
};

// One field of each row, as the cells of a column. `field` is a member pointer or a function.
template <typename Cell, typename Rows, typename Field>
std::vector<Cell> cells(const Rows& rows, Field field) {
  std::vector<Cell> result;
  result.reserve(rows.size());
  for (const auto& row : rows) result.push_back(static_cast<Cell>(std::invoke(field, row)));
  return result;
}

}  // namespace tenon
