#include "library.hpp"

#include "failure.hpp"

namespace cli {
namespace {

int exit_status(tenon_status status) {
  switch (status) {
    case TENON_INVALID_ARGUMENT:
    case TENON_INVALID_MODEL:
    case TENON_INVALID_DATA:
    case TENON_FILE_ERROR:
    case TENON_LIMIT:
    case TENON_MISMATCH:
      return kBadInput;
    default:
      return kFailed;
  }
}

}  // namespace

void fail(Owned<tenon_error> error) {
  throw Failure(exit_status(tenon_error_status(error.get())), tenon_error_message(error.get()));
}

std::vector<const char*> pointers(std::span<const std::string> texts) {
  std::vector<const char*> plain;
  plain.reserve(texts.size());
  for (const std::string& text : texts) plain.push_back(text.c_str());
  return plain;
}

std::vector<std::string> text_column(const tenon_report* report, const char* part,
                                     const char* column) {
  const auto table = make<tenon_table>(tenon_report_table, report, part);
  int64_t rows = 0;
  call(tenon_table_size, table.get(), &rows, nullptr);
  std::vector<const char*> cells(rows);
  call(tenon_table_get_text, table.get(), column, cells.data(), rows);
  return {cells.begin(), cells.end()};
}

}  // namespace cli
