// The text given for an option, read as one kind of value or another.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "numeric/error.hpp"
#include "numeric/unicode.hpp"

namespace tenon::api {

// Each reading refuses what is not of its kind, with a message that names the key.
class OptionValue {
 public:
  OptionValue(std::string_view key, std::string_view text) : key_(key), text_(text) {}

  std::string text() const { return composed(text_); }
  std::string path() const { return std::string(text_); }
  int64_t whole(int64_t least, int64_t most) const;
  int count(int least, int most) const { return static_cast<int>(whole(least, most)); }
  double number() const;
  double positive() const;
  double fraction() const;  // above 0 and below 1
  bool truth() const { return is("true", "false"); }
  // Whether it is the first of two words.
  bool is(std::string_view first, std::string_view second) const;

  // Separated by commas.
  std::vector<double> numbers() const;
  std::vector<double> probabilities() const;
  // What stands before and after the first `separator`. `form` shows both, for the message.
  std::pair<OptionValue, OptionValue> split(char separator, std::string_view form) const;

  template <typename Item>
  void append(Item item, std::vector<Item>& list) const {
    require_room(list.size());
    list.push_back(std::move(item));
  }
  void append_to(std::vector<std::string>& list) const { append(text(), list); }

 private:
  void require_room(size_t used) const;
  [[noreturn]] void reject(std::string_view expected,
                           Status status = Status::invalid_argument) const;

  std::string_view key_;
  std::string_view text_;
};

}  // namespace tenon::api
