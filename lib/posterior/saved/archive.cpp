#include "posterior/saved/archive.hpp"

#include <fmt/core.h>

#include <boost/endian/conversion.hpp>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "numeric/error.hpp"
#include "table/encoding.hpp"

namespace tenon::saved {
namespace {

using Json = nlohmann::json;
constexpr auto kLittle = boost::endian::order::little;

// Builds a tree from the parser's events. The parser recurses, so the depth has a limit.
class TreeBuilder {
 public:
  explicit TreeBuilder(Json& root) : next_(&root) {}

  bool start_object(size_t) { return open(Json::value_t::object); }
  bool start_array(size_t) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    next_ = &(*open_.back())[name];
    return next_->is_null();
  }
  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(int64_t value) { return put(value); }
  bool number_unsigned(uint64_t value) { return put(value); }
  bool number_float(double value, const std::string&) { return put(value); }
  bool string(std::string& text) { return put(text); }
  static bool binary(Json::binary_t&) { return false; }
  static bool parse_error(size_t, const std::string&, const Json::exception&) { return false; }

 private:
  static constexpr size_t kMaxDepth = 32;

  bool put(Json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }
  bool open(Json::value_t type) {
    put(type);
    open_.push_back(next_);
    return open_.size() <= kMaxDepth;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  Json* next_;
  std::vector<Json*> open_;
};

// A Json's destructor allocates unless it is empty, and would end a process that is out of memory.
void dismantle(Json& node) noexcept {
  if (!node.is_structured()) return;
  for (Json& child : node) dismantle(child);
  node.clear();
}

template <class Scalar>
bool holds(const Json& node) {
  if constexpr (std::is_same_v<Scalar, bool>) return node.is_boolean();
  if constexpr (std::is_same_v<Scalar, uint64_t>) return node.is_number_unsigned();
  if constexpr (std::is_same_v<Scalar, std::string>) return node.is_string();
  return node.is_number();
}

template <class Whole>
bool fits(double value) {
  return value == std::floor(value) && value >= std::numeric_limits<Whole>::min() &&
         value <= std::numeric_limits<Whole>::max();
}

template <class Whole>
void transfer_whole(Archive& archive, std::vector<Whole>& values) {
  std::vector<double> numbers(values.begin(), values.end());
  transfer(archive, numbers);
  archive.require(std::all_of(numbers.begin(), numbers.end(), fits<Whole>), "is out of range");
  values.assign(numbers.begin(), numbers.end());
}

}  // namespace

struct Archive::State {
  struct Place {
    Json* node;
    const char* name;  // or null, for an item of a list
    size_t item;
  };

  Json root;
  std::vector<Place> path{{&root, "", 0}};
  std::string written;
  std::string_view stored;
  size_t numbers_read = 0;

  ~State() { dismantle(root); }
  Json& node() const { return *path.back().node; }
};

Archive::Archive() : state_(std::make_unique<State>()), reading_(false) {}

Archive::Archive(const Sections& sections) : state_(std::make_unique<State>()), reading_(true) {
  const char* begin = sections.document.data();
  const char* end = begin + sections.document.size();
  TreeBuilder builder(state_->root);
  if (!Json::sax_parse(begin, end, &builder, Json::input_format_t::msgpack)) {
    throw Error(Status::file, "its document is malformed.");
  }
  state_->stored = sections.numbers;
}

Archive::~Archive() = default;

std::string Archive::sealed() const {
  std::string document;
  Json::to_msgpack(state_->root, document);
  return seal({document, state_->written});
}

void Archive::enter(const char* name) {
  Json& parent = state_->node();
  if (!reading_ && parent.is_null()) parent = Json(Json::value_t::object);
  state_->path.push_back({nullptr, name, 0});
  require(!reading_ || parent.contains(name), "is missing");
  state_->path.back().node = &parent[name];
}

void Archive::enter(size_t item) { state_->path.push_back({&state_->node()[item], nullptr, item}); }

void Archive::leave() { state_->path.pop_back(); }

size_t Archive::list(size_t size) {
  Json& node = state_->node();
  if (!reading_) node = Json::array_t(size);
  require(node.is_array(), "is not a list");
  return node.size();
}

bool Archive::present(bool is_present) { return reading_ ? !state_->node().is_null() : is_present; }

size_t Archive::array(size_t size) {
  uint64_t start = state_->written.size() / sizeof(double);
  uint64_t count = size;
  (*this)("start", start)("count", count);
  if (!reading_) return size;
  // Arrays do not overlap, so that memory is bounded by the file's size.
  const size_t total = state_->stored.size() / sizeof(double);
  require(start <= total && count <= total - std::max<size_t>(start, state_->numbers_read),
          "lies outside the numbers");
  state_->numbers_read += count;
  return count;
}

void Archive::numbers(std::span<double> values) {
  if (reading_) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(state_->stored.data()) +
                        state_->node()["start"].get<size_t>() * sizeof(double);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = boost::endian::endian_load<double, 8, kLittle>(bytes + i * sizeof(double));
    }
    return;
  }
  const size_t start = state_->written.size();
  state_->written.resize(start + values.size_bytes());
  auto* bytes = reinterpret_cast<unsigned char*>(state_->written.data()) + start;
  for (size_t i = 0; i < values.size(); ++i) {
    boost::endian::endian_store<double, 8, kLittle>(bytes + i * sizeof(double), values[i]);
  }
}

template <class Scalar>
void Archive::scalar(Scalar& value) {
  Json& node = state_->node();
  if (!reading_) node = value;
  require(holds<Scalar>(node), "is of the wrong type");
  node.get_to(value);
}
template void Archive::scalar(bool&);
template void Archive::scalar(uint64_t&);
template void Archive::scalar(double&);

void Archive::require(bool holds, std::string_view fault) const {
  if (holds) return;
  std::string path;
  for (const State::Place& place : state_->path) {
    path += place.name == nullptr ? fmt::format("[{}]", place.item)
                                  : fmt::format("{}{}", path.empty() ? "" : ".", place.name);
  }
  throw Error(reading_ ? Status::file : Status::internal, fmt::format("{} {}.", path, fault));
}

void transfer(Archive& archive, int& value) {
  if (!archive.reading()) {
    int64_t wide = value;
    return archive.scalar(wide);
  }
  double number = 0;
  archive.scalar(number);
  archive.require(fits<int>(number), "is out of range");
  value = static_cast<int>(number);
}

void transfer(Archive& archive, std::string& text) {
  archive.scalar(text);
  archive.require(valid_utf8_length(text) == text.size(), "is not UTF-8 text");
}

void transfer(Archive& archive, std::vector<double>& values) {
  values.resize(archive.array(values.size()));
  archive.numbers(values);
}

void transfer(Archive& archive, std::vector<int>& values) { transfer_whole(archive, values); }
void transfer(Archive& archive, std::vector<uint32_t>& values) { transfer_whole(archive, values); }
void transfer(Archive& archive, std::vector<bool>& values) { transfer_whole(archive, values); }

}  // namespace tenon::saved
