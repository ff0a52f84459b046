// Tables for people to read, with only the digits that mean something.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/result_table.hpp"

namespace tenon {

// A printed column: its heading, then its cells. They share one string, as there may be millions.
class Stripe {
 public:
  explicit Stripe(bool numeric) : numeric_(numeric) {}

  bool numeric() const { return numeric_; }
  size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](size_t line) const {
    return {text_.data() + starts_[line], starts_[line + 1] - starts_[line]};
  }
  // Whether it has nothing below its heading.
  bool is_blank() const { return starts_[1] == text_.size(); }

  void reserve(size_t lines);
  void add(std::string_view cell) { starts_.push_back((text_ += cell).size()); }

 private:
  bool numeric_;
  std::string text_;
  std::vector<size_t> starts_{0};
};

// Where columns repeat for several fits, a row takes one line per fit, so that like sits over like.
std::vector<Stripe> stripes_of(const ResultTable& table, bool with_details);
// A table of one row, turned: its names and its values, with no headings.
std::vector<Stripe> record_stripes(const ResultTable& table);

}  // namespace tenon
