// libcsv, as a stream of fields and row ends.
#pragma once

#include <csv.h>

#include <algorithm>
#include <exception>
#include <new>
#include <string_view>

namespace tenon {

// A Sink has field(std::string_view) and end_row(), which is called for empty lines too.
template <class Sink>
class CsvParser {
 public:
  // A strict parser stops at a quotation mark that is out of place; any other takes it as text.
  CsvParser(Sink& sink, char separator, bool strict = false) : sink_(sink) {
    csv_init(&parser_, CSV_REPALL_NL | (strict ? CSV_STRICT : 0));
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, kBufferStep);
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  // False if it stopped.
  bool feed(std::string_view text) {
    return succeeded(csv_parse(&parser_, text.data(), text.size(), on_field, on_row, this) ==
                     text.size());
  }

  // Ends the last row. False if a quotation is still open.
  bool finish() {
    csv_set_opts(&parser_, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
    return succeeded(csv_fini(&parser_, on_field, on_row, this) == 0);
  }

 private:
  static constexpr size_t kBufferStep = 1 << 16;

  // Exceptions must not unwind through C, so the first waits here until libcsv returns.
  template <class Action>
  static void guard(void* self, Action action) noexcept {
    auto& parser = *static_cast<CsvParser*>(self);
    if (parser.thrown_) return;
    try {
      action(parser.sink_);
    } catch (...) {
      parser.thrown_ = std::current_exception();
    }
  }
  static void on_field(void* text, size_t size, void* self) noexcept {
    guard(self, [&](Sink& sink) { sink.field({static_cast<const char*>(text), size}); });
  }
  static void on_row(int, void* self) noexcept {
    guard(self, [](Sink& sink) { sink.end_row(); });
  }

  bool succeeded(bool complete) {
    if (thrown_) std::rethrow_exception(thrown_);
    if (!complete && csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    return complete;
  }

  Sink& sink_;
  csv_parser parser_{};
  std::exception_ptr thrown_;
};

// Text without quotation marks needs no parser, and is split four times as fast. Fields keep their
// outer spaces, and an empty line has one field.
template <class Sink>
void split_unquoted(std::string_view text, char separator, Sink& sink) {
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    for (size_t end; (end = line.find(separator)) != line.npos; line.remove_prefix(end + 1)) {
      sink.field(line.substr(0, end));
    }
    sink.field(line);
    sink.end_row();
  }
}

}  // namespace tenon
