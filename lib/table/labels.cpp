#include "table/labels.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

constexpr int kSmall = 1'000'000;

// The number below kSmall whose plain digits the label is, or -1.
int small_number(std::string_view label) {
  if (label.empty() || label.size() > 6 || (label[0] == '0' && label.size() > 1)) return -1;
  int number = 0;
  for (const char c : label) {
    if (c < '0' || c > '9') return -1;
    number = 10 * number + (c - '0');
  }
  return number;
}

uint32_t hash_of(std::string_view label) {
  return static_cast<uint32_t>(std::hash<std::string_view>{}(label));
}

// As many as a double holds, as one number.
double first_bytes(std::string_view label) {
  int64_t number = 0;
  for (size_t i = 0; i < 6; ++i) {
    number = 256 * number + (i < label.size() ? static_cast<unsigned char>(label[i]) : 0);
  }
  return static_cast<double>(number);
}

// Without case, spaces, or a last full stop that only zeros follow.
std::string plainest_spelling(std::string_view label) {
  const std::string_view stem = label.substr(0, label.find_last_not_of('0') + 1);
  if (stem.ends_with('.')) label = stem.substr(0, stem.size() - 1);
  const std::string lower = lower_case(label);
  std::string folded;
  for (size_t i = 0; i < lower.size(); ++i) {
    if (lower[i] == '\xC2' && lower[i + 1] == '\xA0') {
      ++i;
    } else if (static_cast<unsigned char>(lower[i]) > ' ') {
      folded += lower[i];
    }
  }
  return folded;
}

}  // namespace

int32_t LabelIndex::code(Cell cell) {
  if (cell.missing()) return -1;
  if (!cell.column->is_numeric()) return code(cell.column->text(cell.row));
  const double value = cell.column->numbers[cell.row];
  const bool small = value >= 0 && value < kSmall && value == std::trunc(value);
  const int32_t known = small ? slot_of(static_cast<size_t>(value)) : -1;
  return known >= 0 ? known : code(number_label(value));
}

int32_t LabelIndex::code(std::string_view label) {
  if (const int number = small_number(label); number >= 0) {
    int32_t& slot = slot_of(number);
    return slot >= 0 ? slot : slot = add(std::string(label));
  }
  if (last_ >= 0 && labels_[last_] == label) return last_;
  const uint32_t hash = hash_of(label);
  TextSlot& slot = by_text_[find_text(label, hash)];
  if (slot.code >= 0) return last_ = slot.code;
  last_ = add(std::string(label));
  slot = {hash, last_};
  if (2 * ++texts_ > by_text_.size()) grow_texts();
  return last_;
}

size_t LabelIndex::find_text(std::string_view label, uint32_t hash) const {
  for (size_t place = hash;; ++place) {
    place &= by_text_.size() - 1;
    const TextSlot& slot = by_text_[place];
    if (slot.code < 0 || (slot.hash == hash && labels_[slot.code] == label)) return place;
  }
}

void LabelIndex::grow_texts() {
  for (const TextSlot& slot : std::exchange(by_text_, std::vector<TextSlot>(4 * by_text_.size()))) {
    if (slot.code < 0) continue;
    size_t place = slot.hash;
    while (by_text_[place &= by_text_.size() - 1].code >= 0) ++place;
    by_text_[place] = slot;
  }
}

std::vector<int32_t> LabelIndex::places_in(std::span<const std::string> order) const {
  std::vector<int32_t> places(labels_.size(), -1);
  for (size_t i = 0; i < order.size(); ++i) {
    int32_t known = -1;
    if (const int number = small_number(order[i]); number >= 0) {
      if (static_cast<size_t>(number) < by_number_.size()) known = by_number_[number];
    } else {
      known = by_text_[find_text(order[i], hash_of(order[i]))].code;
    }
    if (known >= 0) places[known] = static_cast<int32_t>(i);
  }
  return places;
}

int32_t& LabelIndex::slot_of(size_t whole_number) {
  if (whole_number >= by_number_.size()) by_number_.resize(2 * whole_number + 1, -1);
  return by_number_[whole_number];
}

int32_t LabelIndex::add(std::string label) {
  if (labels_.size() == labels_.capacity()) reserve_large(labels_, 4 * labels_.size());
  labels_.push_back(std::move(label));
  return static_cast<int32_t>(labels_.size()) - 1;
}

std::vector<int32_t> places_among(std::span<const std::string> labels,
                                  std::span<const std::string> order) {
  LabelIndex index;
  for (const std::string& label : labels) index.code(label);
  return index.places_in(order);
}

std::vector<int32_t> level_order(std::span<const std::string> labels) {
  // A number, or else the first bytes, settles most comparisons without a look at the label.
  std::vector<std::pair<double, int32_t>> keys(labels.size());
  bool numeric = true;
  for (int32_t k = 0; k < std::ssize(labels) && numeric; ++k) {
    const std::optional<double> number = parse_number_with_any_mark(labels[k]);
    numeric = number.has_value();
    keys[k] = {number.value_or(0), k};
  }
  for (int32_t k = 0; k < std::ssize(labels) && !numeric; ++k)
    keys[k] = {first_bytes(labels[k]), k};
  std::sort(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : labels[a.second] < labels[b.second];
  });
  std::vector<int32_t> order(keys.size());
  for (size_t k = 0; k < order.size(); ++k) order[k] = keys[k].second;
  return order;
}

std::vector<std::string> lookalike_labels(std::span<const std::string> labels) {
  const auto is_digits = [](const std::string& label) {
    return std::all_of(label.begin(), label.end(), [](char c) { return c >= '0' && c <= '9'; });
  };
  if (std::all_of(labels.begin(), labels.end(), is_digits)) return {};
  LabelIndex folded;
  for (size_t k = 0; k < labels.size(); ++k) {
    const size_t first = folded.code(plainest_spelling(labels[k]));
    if (first < k) return {labels[first], labels[k]};
  }
  return {};
}

}  // namespace tenon
