// A TOML document as a plain tree in the file's order, whose accessors blame the right key.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/error.hpp"

namespace tenon {

struct TomlValue {
  enum class Type { text, number, flag, array, table, other };

  // `kind` is what messages call the document.
  static TomlValue parse(std::string_view document, std::string_view kind = "model file");

  Type type = Type::other;
  std::string name{};  // its key in its table
  std::string path{};  // as messages cite it: "outcome.bili.family"
  std::string spelling{};
  std::string as_typed{};  // of text; all the above are composed
  double value = 0;
  std::vector<TomlValue> children{};

  // Each refuses any other type.
  const std::string& text() const;
  const std::string& file_name() const;  // as typed
  double number() const;                 // finite
  bool flag() const;
  const std::vector<TomlValue>& entries() const;  // of a table
  // Those of an array; a lone value is an array of one.
  std::span<const TomlValue> items() const;
  // Of items(): text as it is, numbers and flags as they are spelled.
  std::vector<std::string> labels() const;
  // The place of its text among these.
  int choice(const std::vector<std::string>& choices) const;

  const TomlValue* find(std::string_view key) const;  // or null
  const TomlValue& need(std::string_view key) const;
  // Refuses any other key of a table.
  void allow_only(const std::vector<std::string>& keys) const;
  Error error(std::string_view message) const;
};

}  // namespace tenon
