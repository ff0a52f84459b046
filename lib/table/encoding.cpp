#include "table/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>

#include "numeric/error.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"
#include "table/table.hpp"

namespace tenon {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Whether each of so many bytes is between 1 and 127.
template <size_t kCount>
bool starts_with_ascii(std::string_view bytes) {
  if (bytes.size() < kCount) return false;
  std::array<uint64_t, kCount / 8> words;
  std::memcpy(words.data(), bytes.data(), kCount);
  uint64_t high = 0;
  for (const uint64_t word : words) high |= word | (word - 0x0101010101010101);
  return (high & 0x8080808080808080) == 0;
}

// Zero unless the text starts with a character in its shortest form, other than NUL.
size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead != 0;
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  uint32_t code = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  const uint32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least && code <= 0x10FFFF && !surrogate ? length : 0;
}

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  reserve_large(plain, text.size());
  for (size_t end; (end = text.find('\r')) != text.npos; text.remove_prefix(end + 1)) {
    plain += text.substr(0, end);
    if (!text.substr(end + 1).starts_with('\n')) plain += '\n';
  }
  return plain += text;
}

// `good` is the text before the fault.
Error undecodable(const std::string& table, std::string_view good, std::string_view message) {
  const std::string lines = with_plain_line_ends(good);
  const int64_t line = 1 + std::count(lines.begin(), lines.end(), '\n');
  return Error(Status::invalid_data, fmt::format("{}, line {}: {}", table, line, message),
               {.table = table, .row = line, .key = "encoding"});
}

std::string_view advice_for(std::string_view bytes) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    return "this is a workbook or an archive, not text in any encoding. Save the sheet as CSV.";
  }
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return "the text is not UTF-8. Set encoding = \"UTF-16\" in the model file.";
  }
  return "the text is not UTF-8. Save the file as UTF-8, or name its encoding in the model file, "
         "as in encoding = \"windows-1252\".";
}

std::string convert(std::string_view bytes, const std::string& encoding, const std::string& table) {
  // A suffix such as //IGNORE would have iconv drop what it cannot read.
  const auto failed = reinterpret_cast<iconv_t>(intptr_t{-1});
  const bool plain_name = encoding.find('/') == encoding.npos;
  const iconv_t opened = plain_name ? iconv_open("UTF-8", encoding.c_str()) : failed;
  if (opened == failed) {
    throw Error(Status::invalid_model,
                fmt::format("encoding: {} is not known. Usual ones are \"windows-1252\", "
                            "\"latin1\" and \"UTF-16\".",
                            in_quotes(encoding)),
                {.key = "encoding"});
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  std::string text(3 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size(), out_left = text.size();
  iconv(opened, &in, &in_left, &out, &out_left);
  iconv(opened, nullptr, nullptr, &out, &out_left);  // a last letter may be waiting for an accent
  text.resize(text.size() - out_left);
  if (in_left > 0) {
    throw undecodable(table, text,
                      fmt::format("the text is not {}, as the encoding key says it is.", encoding));
  }
  if (static_cast<int64_t>(text.size()) > kMaxFileBytes) {
    throw Error(Status::limit, fmt::format("{} is longer, as UTF-8, than the limit of {} bytes.",
                                           table, kMaxFileBytes));
  }
  return text;
}

}  // namespace

size_t valid_utf8_length(std::string_view bytes) {
  size_t at = 0;
  while (at < bytes.size()) {
    const std::string_view rest = bytes.substr(at);
    const size_t step = starts_with_ascii<32>(rest) ? 32 : character_length(rest);
    if (step == 0) break;
    at += step;
  }
  return at;
}

std::string_view decode(std::string_view bytes, const std::string& encoding,
                        const std::string& table, std::string& storage) {
  std::string_view text = bytes;
  if (!encoding.empty() && !bytes.starts_with(kByteOrderMark)) {
    text = storage = convert(bytes, encoding, table);
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const size_t valid = valid_utf8_length(text);
  if (valid < text.size()) throw undecodable(table, text.substr(0, valid), advice_for(bytes));
  if (text.find('\r') != text.npos) text = storage = with_plain_line_ends(text);
  return text;
}

}  // namespace tenon
