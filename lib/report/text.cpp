// Reports for a terminal: aligned columns and wrapped sentences.
#include <algorithm>

#include "report/lettering.hpp"
#include "report/render.hpp"
#include "report/stripes.hpp"

namespace tenon {
namespace {

constexpr size_t kSentenceWidth = 98;

void pad(Stripe& stripe) {
  size_t width = 0;
  for (const std::string& text : stripe.cells) width = std::max(width, width_of(text));
  for (std::string& text : stripe.cells) {
    text.insert(stripe.numeric ? 0 : text.size(), width - width_of(text), ' ');
  }
}

std::string lay_out(std::vector<Stripe> stripes) {
  for (Stripe& stripe : stripes) pad(stripe);
  std::string out;
  for (size_t line = 0; line < stripes.front().cells.size(); ++line) {
    for (const Stripe& stripe : stripes) out.append("  ").append(stripe.cells[line]);
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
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

std::string section(const Part& part) {
  const ResultTable table = part.table();
  if (table.rows() == 0) return "";
  std::string out = part.title + "\n";
  if (part.shape == Part::Shape::record) return out + lay_out(record_stripes(table));
  if (part.shape != Part::Shape::list) return out + lay_out(stripes_of(table, false));
  for (const std::string& sentence : table.columns.front().text) out += bullet(printable(sentence));
  return out;
}

}  // namespace

std::string render_text(const Report& report, const Part* part) {
  if (part != nullptr) return section(*part);
  std::string out = report.headline() + "\n";
  for (const Part& each : report.parts()) {
    if (each.shown != Part::Shown::always) continue;
    const std::string text = section(each);
    if (!text.empty()) out.append("\n").append(text);
  }
  return out;
}

}  // namespace tenon
