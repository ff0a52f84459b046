// Reports for a terminal: aligned columns and wrapped sentences.
#include <algorithm>

#include "numeric/large_vector.hpp"
#include "report/lettering.hpp"
#include "report/render.hpp"
#include "report/stripes.hpp"

namespace tenon {
namespace {

constexpr size_t kSentenceWidth = 98;

// Lines start as blanks, and the cells are copied into their places.
void lay_out(const std::vector<Stripe>& stripes, std::string& out) {
  constexpr size_t kGap = 2, kRoomForTheRest = 1 << 16;
  const size_t lines = stripes.front().size();
  const auto width_in = [](const Stripe& stripe, size_t line) {
    return stripe.numeric() && line > 0 ? stripe[line].size() : width_of(stripe[line]);
  };
  std::vector<size_t> widths;
  size_t room = 1;  // for a line, in bytes
  for (const Stripe& stripe : stripes) {
    size_t width = 0, extra = 0;
    for (size_t line = 0; line < lines; ++line) {
      const size_t own = width_in(stripe, line);
      width = std::max(width, own);
      extra = std::max(extra, stripe[line].size() - own);
    }
    widths.push_back(width);
    room += kGap + width + extra;
  }
  const size_t start = out.size();
  if (start + lines * room > out.capacity())
    reserve_large(out, start + lines * room + kRoomForTheRest);
  out.append(lines * room, ' ');
  char* end = out.data() + start;
  for (size_t line = 0; line < lines; ++line) {
    const char* const first = end;
    for (size_t k = 0; k < stripes.size(); ++k) {
      const size_t padding = widths[k] - width_in(stripes[k], line);
      const size_t before = stripes[k].numeric() ? padding : 0;
      end = std::ranges::copy(stripes[k][line], end + kGap + before).out + (padding - before);
    }
    while (end > first && end[-1] == ' ') --end;
    *end++ = '\n';
  }
  out.resize(end - out.data());
}

std::string bullet(std::string_view sentence) {
  std::string out = "  -";
  size_t width = out.size();
  while (!sentence.empty()) {
    const std::string_view word = sentence.substr(0, sentence.find(' '));
    if (width > 3 && width + 1 + width_of(word) > kSentenceWidth) {
      out += "\n   ";
      width = 3;
    }
    out.append(" ").append(word);
    width += 1 + width_of(word);
    sentence.remove_prefix(std::min(word.size() + 1, sentence.size()));
  }
  return out + "\n";
}

// After `lead`, unless the part is empty.
void append_section(const Part& part, std::string_view lead, std::string& out) {
  const ResultTable table = part.table();
  if (table.rows() == 0) return;
  out.append(lead).append(part.title) += '\n';
  if (part.shape == Part::Shape::record) return lay_out(record_stripes(table), out);
  if (part.shape != Part::Shape::list) return lay_out(stripes_of(table, false), out);
  for (const std::string& sentence : table.columns.front().text) out += bullet(printable(sentence));
}

}  // namespace

std::string render_text(const Report& report, const Part* part) {
  std::string out;
  if (part != nullptr) {
    append_section(*part, "", out);
    return out;
  }
  out = report.headline() + "\n";
  for (const Part& each : report.parts()) {
    if (each.shown == Part::Shown::always) append_section(each, "\n", out);
  }
  return out;
}

}  // namespace tenon
