// A shard's file is a line of text that names the format, then 64-bit little-endian words: the
// design's fingerprint, the shard's index and count, its numbers, its messages and a checksum.
#include <fmt/core.h>

#include <bit>

#include "numeric/wording.hpp"
#include "simulate/design/digest.hpp"
#include "simulate/design/trial_plan.hpp"
#include "simulate/design/trials.hpp"

namespace tenon {
namespace {

constexpr std::string_view kFormat = "tenon shard 1\n";
constexpr size_t kWord = sizeof(uint64_t);

void append_word(std::string& bytes, uint64_t word) {
  for (size_t k = 0; k < kWord; ++k) bytes += static_cast<char>(word >> (8 * k));
}

uint64_t checksum(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return digest.value();
}

class ShardReader {
 public:
  // Reads as far as the numbers.
  ShardReader(const ShardFile& file, const TrialPlan& plan) : name_(file.name), rest_(file.bytes) {
    if (!rest_.starts_with(kFormat)) {
      throw Error(Status::invalid_data, fmt::format("{} is not a shard of a design.", name_));
    }
    const std::string_view whole = rest_;
    if (whole.size() < kFormat.size() + kWord) throw damaged();
    const std::string_view body = whole.substr(0, whole.size() - kWord);
    rest_ = whole.substr(body.size());
    if (word() != checksum(body)) throw damaged();
    rest_ = body.substr(kFormat.size());
    if (word() != plan.fingerprint()) {
      throw Error(
          Status::mismatch,
          fmt::format("{} is a shard of another design: the design file, a model file, the "
                      "covariates, the seed, the number of trials or tenon's version differs. "
                      "Run it again.",
                      name_));
    }
    const uint64_t index = word();
    const uint64_t count = word();
    if (index < 1 || index > count || count > kMaxShards) throw damaged();
    shard_ = {static_cast<int>(index), static_cast<int>(count)};
  }

  const std::string& name() const { return name_; }
  Shard shard() const { return shard_; }

  void read_into(TrialRecords& all) {
    const size_t rows = all.layout.rows_per_trial();
    const size_t own_rows = rows * shard_.size(all.trials);
    const auto index_of = [&](size_t own) {
      return rows * shard_.trial(static_cast<int>(own / rows)) + own % rows;
    };
    for (size_t own = 0; own < own_rows; ++own) {
      for (double& number : all.row(index_of(own))) number = std::bit_cast<double>(word());
    }
    while (!rest_.empty()) {
      const uint64_t own = word();
      if (own >= own_rows) throw damaged();
      all.messages[index_of(own)] = take(word());
    }
  }

 private:
  Error damaged() const {
    return Error(Status::invalid_data,
                 fmt::format("{} is damaged or cut short. Run that shard again.", name_));
  }

  std::string_view take(size_t size) {
    if (size > rest_.size()) throw damaged();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  uint64_t word() {
    const std::string_view bytes = take(kWord);
    uint64_t value = 0;
    for (size_t k = 0; k < kWord; ++k)
      value |= uint64_t{static_cast<unsigned char>(bytes[k])} << (8 * k);
    return value;
  }

  std::string name_;
  std::string_view rest_;
  Shard shard_;
};

void require_each_once(std::span<const ShardReader> readers) {
  const int count = readers.front().shard().count;
  std::vector<const ShardReader*> holders(count);
  for (const ShardReader& reader : readers) {
    if (reader.shard().count != count) {
      throw Error(Status::mismatch,
                  fmt::format("{} is one of {}, but {} is one of {}.", readers.front().name(),
                              count_of(count, "shard"), reader.name(), reader.shard().count));
    }
    const ShardReader*& holder = holders[reader.shard().index - 1];
    if (holder) {
      throw Error(Status::mismatch,
                  fmt::format("Shard {}/{} is given twice, as {} and {}.", reader.shard().index,
                              count, holder->name(), reader.name()));
    }
    holder = &reader;
  }
  std::vector<std::string> missing;
  for (int k = 0; k < count; ++k) {
    if (!holders[k]) missing.push_back(fmt::format("{}/{}", k + 1, count));
  }
  if (missing.empty()) return;
  throw Error(Status::mismatch,
              fmt::format("{} missing: {}. Run {}, and merge again.",
                          missing.size() == 1 ? "A shard is" : "Shards are", list_of(missing, 100),
                          missing.size() == 1 ? "it" : "them"));
}

}  // namespace

std::string encode_shard(const TrialPlan& plan, Shard shard, const TrialRecords& records) {
  std::string bytes(kFormat);
  bytes.reserve(kWord * (records.numbers.size() + 8));
  append_word(bytes, plan.fingerprint());
  append_word(bytes, shard.index);
  append_word(bytes, shard.count);
  for (const double number : records.numbers) append_word(bytes, std::bit_cast<uint64_t>(number));
  for (const auto& [row, message] : records.messages) {
    append_word(bytes, row);
    append_word(bytes, message.size());
    bytes += message;
  }
  append_word(bytes, checksum(bytes));
  return bytes;
}

TrialRecords merge_shards(const TrialPlan& plan, std::span<const ShardFile> files) {
  if (files.empty()) throw Error(Status::invalid_argument, "There are no shards to merge.");
  std::vector<ShardReader> readers;
  for (const ShardFile& file : files) readers.emplace_back(file, plan);
  require_each_once(readers);
  TrialRecords all = TrialRecords::blank(plan.layout(), plan.design().trials);
  for (ShardReader& reader : readers) reader.read_into(all);
  return all;
}

}  // namespace tenon
