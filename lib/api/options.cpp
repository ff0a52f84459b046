// The options' keys, and the values that each accepts.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "numeric/parallel.hpp"
#include "numeric/wording.hpp"
#include "report/common_parts.hpp"

namespace tenon::api {
namespace {

constexpr int kMaxChains = 256;
constexpr int kMaxIterations = 10'000'000;
constexpr int kMaxDepth = 15;
constexpr int64_t kMaxSeed = (int64_t{1} << 53) - 1;  // every seed is exact as a number in JSON
constexpr size_t kMaxListLength = 1000;

class Value {
 public:
  Value(std::string_view key, std::string_view text) : key_(key), text_(text) {}

  template <typename Integer>
  Integer whole(Integer least, Integer most) const {
    const double value = number();
    const std::string expected = fmt::format("a whole number from {} to {}", least, most);
    if (value != std::trunc(value) || value < static_cast<double>(least)) reject(expected);
    if (value > static_cast<double>(most)) reject(expected, Status::limit);
    return static_cast<Integer>(value);
  }

  double between(double low, double high) const {
    const double value = number();
    if (value > low && value < high) return value;
    reject(fmt::format("a number above {} and below {}", low, high));
  }

  bool truth() const {
    if (text_ != "true" && text_ != "false") reject("true or false");
    return text_ == "true";
  }

  Method method() const {
    if (text_ != "inla" && text_ != "mcmc") reject("inla or mcmc");
    return text_ == "inla" ? Method::inla : Method::mcmc;
  }

  std::vector<double> probabilities() const {
    std::vector<double> values;
    std::vector<std::string> names;
    for (size_t start = 0; start <= text_.size();) {
      const size_t end = std::min(text_.find(',', start), text_.size());
      values.push_back(Value(key_, text_.substr(start, end - start)).number());
      names.push_back(quantile_name(values.back()));
      if (!(values.back() > 0 && values.back() < 1) ||
          std::count(names.begin(), names.end(), names.back()) > 1) {
        reject("a list of different probabilities above 0 and below 1, such as 0.05,0.5,0.95");
      }
      require_room(values.size() - 1);
      start = end + 1;
    }
    return values;
  }

  void append_to(std::vector<std::string>& list) const {
    require_room(list.size());
    list.emplace_back(text_);
  }

 private:
  // NaN unless the whole text, outer spaces aside, is one number.
  double number() const {
    std::string_view text = text_.substr(0, text_.find_last_not_of(' ') + 1);
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    return failure == std::errc() && end == text.data() + text.size() ? value : kUndefined;
  }

  void require_room(size_t used) const {
    if (used < kMaxListLength) return;
    throw Error(Status::limit,
                fmt::format("the option {} takes at most {} values", key_, kMaxListLength));
  }

  [[noreturn]] void reject(std::string_view expected,
                           Status status = Status::invalid_argument) const {
    throw Error(status,
                fmt::format("the option {} must be {}, not {}", key_, expected, in_quotes(text_)));
  }

  std::string_view key_;
  std::string_view text_;
};

using Options = tenon_options&;

struct Key {
  std::string_view name;
  void (*set)(Options, Value);
};

constexpr Key kKeys[] = {
    {"method", [](Options o, Value v) { o.fit.method = v.method(); }},
    {"threads", [](Options o, Value v) { o.fit.threads = v.whole(0, kMaxThreads); }},
    {"inla_tolerance", [](Options o, Value v) { o.fit.tolerance = v.between(0, 1); }},
    {"chains", [](Options o, Value v) { o.fit.chains = v.whole(1, kMaxChains); }},
    {"draws", [](Options o, Value v) { o.fit.draws = v.whole(1, kMaxIterations); }},
    {"warmup", [](Options o, Value v) { o.fit.warmup = v.whole(0, kMaxIterations); }},
    {"seed", [](Options o, Value v) { o.fit.seed = v.whole(int64_t{0}, kMaxSeed); }},
    {"target_accept", [](Options o, Value v) { o.fit.target_accept = v.between(0, 1); }},
    {"max_depth", [](Options o, Value v) { o.fit.max_depth = v.whole(1, kMaxDepth); }},
    {"keep_effects", [](Options o, Value v) { o.fit.keep_effects = v.truth(); }},
    {"quantiles", [](Options o, Value v) { o.report.probabilities = v.probabilities(); }},
    {"quantity", [](Options o, Value v) { v.append_to(o.report.quantities); }},
    {"show", [](Options o, Value v) { v.append_to(o.report.show); }},
    {"hide", [](Options o, Value v) { v.append_to(o.report.hide); }},
};

const Key& find_key(std::string_view name) {
  std::vector<std::string> names;
  for (const Key& key : kKeys) {
    if (key.name == name) return key;
    names.emplace_back(key.name);
  }
  refuse(fmt::format("there is no option {}.{}", in_quotes(name), did_you_mean(name, names)));
}

}  // namespace

tenon_options or_defaults(const tenon_options* options) {
  return options != nullptr ? *options : tenon_options();
}

}  // namespace tenon::api

using namespace tenon::api;

tenon_status tenon_options_new(tenon_options** options, tenon_error** error) {
  return create(options, error, [] { return tenon_options(); });
}

tenon_status tenon_options_set(tenon_options* options, const char* key, const char* value,
                               tenon_error** error) {
  return guard(error, [&] {
    const Key& found = find_key(required_text(key, "key"));
    found.set(required(options, "options"), Value(found.name, required_text(value, "value")));
  });
}

tenon_status tenon_options_set_progress(tenon_options* options, tenon_progress callback,
                                        void* context, tenon_error** error) {
  const auto go_on = [callback, context](const char* stage, double fraction) {
    return callback(context, stage, fraction) == 0;
  };
  return guard(error, [&] {
    required(options, "options").progress =
        callback != nullptr ? tenon::Progress(go_on) : tenon::Progress();
  });
}

void tenon_options_free(tenon_options* options) { delete options; }
