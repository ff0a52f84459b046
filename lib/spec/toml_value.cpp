#include "spec/toml_value.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include <set>
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "spec/limits.hpp"
#include "spec/spec.hpp"

namespace tenon {
namespace {

// Returns the place of the last character of the string that opens at `at`.
size_t skip_string(std::string_view text, size_t at) {
  const char mark = text[at];
  const std::string triple(3, mark);
  const size_t width = text.substr(at).starts_with(triple) ? 3 : 1;
  for (at += width; at < text.size() && text.compare(at, width, triple, 0, width) != 0; ++at) {
    if (mark == '"' && text[at] == '\\') ++at;
  }
  const size_t end = width == 1 ? at + 1 : text.find_first_not_of(mark, at);
  return std::min(end, text.size()) - 1;
}

Error unquoted_character(std::string_view before, std::string_view kind) {
  const int64_t line = 1 + std::count(before.begin(), before.end(), '\n');
  return Error(Status::invalid_model,
               fmt::format("The {} is not valid TOML at line {}: outside straight quotes there is "
                           "a curly quote, a no-break space or another character beyond ASCII. "
                           "Retype it, or put it in quotes.",
                           kind, line),
               {.row = line});
}

// Refuses what toml++ 3.3 mishandles. It frees dotted keys by unbounded recursion, and its test for
// white space has undefined behaviour on letters such as é.
void screen(std::string_view text, std::string_view kind) {
  constexpr int kMostDots = 8;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  int dots = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (static_cast<unsigned char>(c) >= 0x80) throw unquoted_character(text.substr(0, at), kind);
    if (c == '"' || c == '\'') at = skip_string(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots > kMostDots) {
      throw Error(Status::limit,
                  fmt::format("The {} has a key with more than {} dots.", kind, kMostDots));
    }
  }
}

TomlValue convert(const toml::node& node, std::string name, std::string path);

void convert_entries(const toml::table& table, TomlValue& value) {
  std::vector<std::pair<const toml::key*, const toml::node*>> entries;
  for (const auto& [key, node] : table) entries.emplace_back(&key, &node);
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
    return a.first->source().begin < b.first->source().begin;
  });
  const std::string prefix = value.path.empty() ? "" : value.path + ".";
  std::set<std::string> names;
  for (const auto& [key, node] : entries) {
    const std::string name = composed(key->str());
    if (!names.insert(name).second) {
      throw key_error(prefix + name,
                      "this key is given twice, with its accents typed in two ways.");
    }
    value.children.push_back(convert(*node, name, prefix + name));
  }
}

// A table in an array goes by its `name`, or else by its number.
void convert_items(const toml::array& array, TomlValue& value) {
  for (const toml::node& item : array) {
    std::string path = value.path;
    if (const toml::table* table = item.as_table()) {
      path += "." + composed((*table)["name"].value_or(std::to_string(value.children.size() + 1)));
    }
    value.children.push_back(convert(item, value.name, std::move(path)));
  }
}

TomlValue convert(const toml::node& node, std::string name, std::string path) {
  if (path.size() > kMaxKeyLength) {
    throw Error(Status::limit, fmt::format("The key {} is longer than the limit of {} bytes.",
                                           in_quotes(path), kMaxKeyLength));
  }
  TomlValue value{.name = std::move(name), .path = std::move(path)};
  if (const auto* text = node.as_string()) {
    value.type = TomlValue::Type::text;
    value.as_typed = text->get();
    value.spelling = composed(value.as_typed);
  } else if (const auto* whole = node.as_integer()) {
    value.type = TomlValue::Type::number;
    value.value = static_cast<double>(whole->get());
    value.spelling = std::to_string(whole->get());
  } else if (const auto* real = node.as_floating_point()) {
    value.type = TomlValue::Type::number;
    value.value = real->get();
    value.spelling = fmt::format("{}", real->get());
  } else if (const auto* flag = node.as_boolean()) {
    value.type = TomlValue::Type::flag;
    value.spelling = flag->get() ? "true" : "false";
  } else if (const auto* array = node.as_array()) {
    value.type = TomlValue::Type::array;
    convert_items(*array, value);
  } else if (const auto* table = node.as_table()) {
    value.type = TomlValue::Type::table;
    convert_entries(*table, value);
  }
  if (value.spelling.find('\0') != std::string::npos) throw value.error("text cannot hold a NUL.");
  return value;
}

}  // namespace

TomlValue TomlValue::parse(std::string_view document, std::string_view kind) {
  if (document.size() > kMaxModelFileBytes) {
    throw Error(Status::limit, fmt::format("The {} is longer than the limit of {} bytes.", kind,
                                           kMaxModelFileBytes));
  }
  screen(document, kind);
  try {
    return convert(toml::parse(document), {}, {});
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    throw Error(Status::invalid_model,
                fmt::format("The {} is not valid TOML at line {}, column {}: {}. Text goes "
                            "in quotes, and so does a key with brackets.",
                            kind, at.line, at.column, error.description()),
                {.row = at.line, .position = at.column});
  }
}

const std::string& TomlValue::text() const {
  if (type != Type::text || spelling.empty()) throw error("expected some text, in quotes.");
  return spelling;
}

const std::string& TomlValue::file_name() const {
  text();
  return as_typed;
}

double TomlValue::number() const {
  if (type != Type::number || !std::isfinite(value)) throw error("expected a finite number.");
  return value;
}

bool TomlValue::flag() const {
  if (type != Type::flag) throw error("expected true or false, without quotes.");
  return spelling == "true";
}

const std::vector<TomlValue>& TomlValue::entries() const {
  if (type != Type::table) throw error("expected a table of keys, under a heading in brackets.");
  return children;
}

std::span<const TomlValue> TomlValue::items() const {
  return type == Type::array ? std::span(children) : std::span(this, 1);
}

std::vector<std::string> TomlValue::labels() const {
  std::vector<std::string> labels;
  for (const TomlValue& item : items()) {
    if (item.type != Type::text && item.type != Type::number && item.type != Type::flag) {
      throw error("expected a list of text, as in [\"a\", \"b\"].");
    }
    labels.push_back(item.spelling);
  }
  return labels;
}

int TomlValue::choice(const std::vector<std::string>& choices) const {
  const auto found = std::find(choices.begin(), choices.end(), text());
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  throw error(fmt::format("{} is not among the choices.{}", in_quotes(text()),
                          did_you_mean(text(), choices)));
}

const TomlValue* TomlValue::find(std::string_view key) const {
  for (const TomlValue& entry : entries()) {
    if (entry.name == key) return &entry;
  }
  return nullptr;
}

const TomlValue& TomlValue::need(std::string_view key) const {
  if (const TomlValue* entry = find(key)) return *entry;
  if (path.empty()) throw key_error(std::string(key), "this key is needed.");
  throw error(fmt::format("the key \"{}\" is needed.", key));
}

void TomlValue::allow_only(const std::vector<std::string>& keys) const {
  for (const TomlValue& entry : entries()) {
    if (std::find(keys.begin(), keys.end(), entry.name) != keys.end()) continue;
    throw entry.error(
        fmt::format("this key is not known.{}{}", did_you_mean(entry.name, keys),
                    path.empty() ? "" : " Keys for the whole file go before the first [heading]."));
  }
}

Error TomlValue::error(std::string_view message) const { return key_error(path, message); }

}  // namespace tenon
