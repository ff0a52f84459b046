// A table as the user hands it in: CSV text, or columns copied from the caller's arrays.
//
// Nothing is parsed until a model asks for columns, because the header, the separator and what
// counts as missing all depend on the model.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/cells.hpp"

namespace tenon {

inline constexpr int64_t kMaxFileBytes = 2'000'000'000;
inline constexpr int64_t kMaxRows = 100'000'000;
inline constexpr int kMaxHeaderLine = 200;

struct ReadRequest {
  std::vector<std::string> required{};
  std::vector<std::string> optional{};
  std::string encoding{};                        // of CSV text; empty for UTF-8
  std::optional<std::vector<std::string>> na{};  // replaces the usual spellings of "missing"
  int threads = 1;
};

// Copies are cheap and share their contents.
class Table {
 public:
  // Without columns yet. The name is what an outcome's `data` key and messages call it.
  explicit Table(std::string name);
  static Table from_csv(std::string name, std::string text);
  static Table from_file(std::string name, const std::string& path);
  // What read() gave. The same request gives it again, with the lines that it came from.
  static Table from_cells(Cells cells);

  // NaN and null pointers are missing. Columns have equal lengths and distinct names.
  void add_numbers(std::string name, std::span<const double> values);
  void add_text(std::string name, std::span<const char* const> values);

  Table renamed(std::string name) const;

  const std::string& name() const { return name_; }
  // Those that were added; CSV text has none.
  const std::vector<std::shared_ptr<const CellColumn>>& columns() const { return columns_; }
  // The text as it was handed in; null for a table of columns.
  const std::string* csv() const { return csv_.get(); }
  // Null unless it is from_cells().
  const std::shared_ptr<const Origin>& origin() const { return origin_; }

  // The cells of the requested columns, under the names that the request gives them.
  Cells read(const ReadRequest& request) const;

 private:
  void add(CellColumn column);

  std::string name_;
  std::shared_ptr<const std::string> csv_;
  std::shared_ptr<const Origin> origin_;
  std::vector<std::shared_ptr<const CellColumn>> columns_;
};

}  // namespace tenon
