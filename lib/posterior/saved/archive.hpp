// A tree of named fields, being either written or read. One function per type, transfer(), lists
// its fields for both directions, so that they cannot disagree.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "posterior/saved/envelope.hpp"

namespace tenon::saved {

// Writing leaves the values as they are. Reading throws an Error that names the field at fault.
class Archive {
 public:
  Archive();                                   // to write
  explicit Archive(const Sections& sections);  // to read; the bytes must outlive it
  ~Archive();

  bool reading() const { return reading_; }
  std::string sealed() const;

  template <class Value>
  Archive& operator()(const char* name, Value& value) {
    enter(name);
    transfer(*this, value);
    leave();
    return *this;
  }
  void enter(const char* name);
  void enter(size_t item);
  void leave();

  // These act on the field entered. Each takes what is to be written, and returns what is there.
  size_t list(size_t size);
  bool present(bool is_present);
  size_t array(size_t size);

  // After array(), with that many.
  void numbers(std::span<double> values);
  template <class Scalar>
  void scalar(Scalar& value);

  void require(bool holds, std::string_view fault) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  bool reading_;
};

inline void transfer(Archive& archive, bool& value) { archive.scalar(value); }
inline void transfer(Archive& archive, uint64_t& value) { archive.scalar(value); }
inline void transfer(Archive& archive, double& value) { archive.scalar(value); }
void transfer(Archive& archive, int& value);
void transfer(Archive& archive, std::string& text);
void transfer(Archive& archive, std::vector<double>& values);
// As arrays of doubles too.
void transfer(Archive& archive, std::vector<int>& values);
void transfer(Archive& archive, std::vector<uint32_t>& values);
void transfer(Archive& archive, std::vector<bool>& values);

// What a value is before it is read; specialised for types without a default.
template <class Value>
Value blank() {
  return Value{};
}

template <class Value>
void transfer(Archive& archive, std::vector<Value>& values) {
  const size_t size = archive.list(values.size());
  for (size_t item = 0; item < size; ++item) {
    if (archive.reading()) values.push_back(blank<Value>());
    archive.enter(item);
    transfer(archive, values[item]);
    archive.leave();
  }
}

template <class Value>
void transfer(Archive& archive, std::optional<Value>& value) {
  if (!archive.present(value.has_value())) return;
  if (archive.reading()) value = blank<Value>();
  transfer(archive, *value);
}

// An enumerator goes by its name.
template <class Enum>
void transfer_name(Archive& archive, Enum& value,
                   std::initializer_list<std::pair<Enum, std::string_view>> names) {
  std::string text;
  for (const auto& [enumerator, name] : names) {
    if (enumerator == value) text = name;
  }
  transfer(archive, text);
  for (const auto& [enumerator, name] : names) {
    if (name != text) continue;
    value = enumerator;
    return;
  }
  archive.require(false, "is not one of the format's choices");
}

}  // namespace tenon::saved
