#include "posterior/saved/envelope.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

#include "numeric/error.hpp"

namespace tenon::saved {
namespace {

// As PNG's, it is spoiled by a transfer that drops the high bit or converts line ends.
constexpr std::string_view kSignature = "\x89tenon\r\n";
constexpr size_t kVersionAt = 8;
constexpr size_t kDocumentSizeAt = 12;
constexpr size_t kNumbersSizeAt = 20;
constexpr size_t kHeaderSize = 28;

constexpr size_t kStripes = 8;
constexpr size_t kTrailerSize = kStripes * sizeof(uint32_t);

template <class Word>
void append(std::string& bytes, Word word) {
  boost::endian::native_to_little_inplace(word);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

template <class Word>
Word word_at(std::string_view bytes, size_t place) {
  Word word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word, place);
  return boost::endian::little_to_native(word);
}

// Byte i goes to checksum i mod 8. One CRC waits on each byte in turn, while eight run abreast.
std::string checksums(std::string_view bytes) {
  std::array<boost::crc_32_type, kStripes> stripes;
  size_t done = 0;
  for (; done + kStripes <= bytes.size(); done += kStripes) {
#pragma GCC unroll 8
    for (size_t k = 0; k < kStripes; ++k) stripes[k].process_byte(bytes[done + k]);
  }
  for (; done < bytes.size(); ++done) stripes[done % kStripes].process_byte(bytes[done]);
  std::string trailer;
  for (const boost::crc_32_type& stripe : stripes) append<uint32_t>(trailer, stripe.checksum());
  return trailer;
}

}  // namespace

std::string seal(const Sections& sections) {
  std::string bytes(kSignature);
  bytes.reserve(kHeaderSize + sections.document.size() + sections.numbers.size() + kTrailerSize);
  append<uint32_t>(bytes, kVersion);
  append<uint64_t>(bytes, sections.document.size());
  append<uint64_t>(bytes, sections.numbers.size());
  bytes.append(sections.document).append(sections.numbers);
  bytes += checksums(bytes);
  return bytes;
}

Sections unseal(std::string_view bytes, const std::string& name) {
  const auto refuse = [&](std::string_view reason) {
    return Error(Status::file, fmt::format("{} {}", name, reason));
  };
  if (bytes.empty()) throw refuse("is empty, and not a saved fit.");
  if (!kSignature.starts_with(bytes.substr(0, kSignature.size()))) {
    throw refuse("is not a saved fit. One is written by `tenon fit MODEL --save FILE`.");
  }
  constexpr std::string_view kAdvice = "Copy it again, or save the fit again.";
  const auto truncated = [&] {
    return refuse(fmt::format("is truncated: it ends after {} bytes. {}", bytes.size(), kAdvice));
  };
  if (bytes.size() < kHeaderSize + kTrailerSize) throw truncated();
  if (const auto version = word_at<uint32_t>(bytes, kVersionAt); version > kVersion) {
    throw refuse(fmt::format(
        "is in version {} of the format, which is newer than the version {} that tenon {} reads. "
        "Upgrade tenon.",
        version, kVersion, TENON_VERSION));
  }
  const size_t room = bytes.size() - kHeaderSize - kTrailerSize;
  const auto document = word_at<uint64_t>(bytes, kDocumentSizeAt);
  const auto numbers = word_at<uint64_t>(bytes, kNumbersSizeAt);
  const bool intact = bytes.ends_with(checksums(bytes.substr(0, kHeaderSize + room)));
  if (document > room || numbers > room - document) throw truncated();
  if (!intact || document + numbers < room) {
    throw refuse(fmt::format("was altered after it was saved: its checksum is wrong. {}", kAdvice));
  }
  return {bytes.substr(kHeaderSize, document), bytes.substr(kHeaderSize + document, numbers)};
}

}  // namespace tenon::saved
