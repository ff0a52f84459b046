// The model file, parsed and checked as far as is possible without data or families. The names of
// families and links, and whether a key suits its family, are for the model to check.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spec/formula.hpp"
#include "spec/parameter_name.hpp"
#include "spec/prior_spec.hpp"

namespace tenon {

struct PredictorSpec {
  enum class Role { main, zero_inflation, hurdle, cure, sigma };

  Role role;
  std::string name;  // "y", "y.zero", "y.cure" or "y.sigma"
  Formula formula;
};

enum class Smooth { none, rw1, rw2 };

// None, a number, or a column's name.
using CensorLimit = std::variant<std::monostate, double, std::string>;

struct OutcomeSpec {
  std::string name{};
  std::string data{};
  std::string family{};
  Response response{};
  std::vector<PredictorSpec> predictors{};  // the main one, then the others in the file's order
  std::string link{};                       // empty if not given
  std::string zero_link{};
  std::optional<std::vector<double>> cuts{};  // positive and increasing; may be empty
  std::optional<Smooth> smooth{};
  CensorLimit censor_below{};
  CensorLimit censor_above{};
  bool marginal = false;
  bool repeated = false;

  bool is_event() const { return response.is_event(); }
  bool is_censored() const { return censor_below.index() != 0 || censor_above.index() != 0; }
  const Formula& formula() const { return predictors.front().formula; }
  const PredictorSpec* find(PredictorSpec::Role role) const;  // or null
  // An invalid_model error about one of its keys: `outcome.bili.family: MESSAGE`.
  Error error(std::string_view key, std::string_view message) const;
};

// An entry of [priors] or [initial].
template <class Value>
struct Keyed {
  std::string key;  // as typed
  ParameterName prefix;
  Value value;
};

struct QuantitySpec {
  std::string name;
  Expr expr;
};

enum class DefaultPriors { tenon, inlajoint, exnexsurv };

struct Spec {
  // Parsing `text` again gives the same Spec. Data files are looked for in `directory`.
  static Spec from_text(std::string text, std::string directory = {});
  static Spec from_file(const std::string& path);

  std::string text{};
  std::string directory{};

  std::string subject{};  // empty if not given, as is `time`
  std::string time{};
  std::vector<OutcomeSpec> outcomes{};
  bool correlate = true;
  std::optional<std::vector<std::string>> competing{};  // names of event outcomes

  DefaultPriors default_priors = DefaultPriors::tenon;
  std::vector<Keyed<PriorSpec>> priors{};  // these three in the file's order
  std::vector<Keyed<double>> initial{};
  std::vector<QuantitySpec> quantities{};

  bool drop_missing = false;
  std::optional<std::vector<std::string>> na{};
  std::vector<std::string> baseline{};
  std::string encoding{};
  std::map<std::string, std::vector<std::string>, std::less<>> levels{};

  int outcome_index(std::string_view name) const;  // or -1
  // Where an outcome's data are, unless the caller hands in tables.
  std::string data_path(const OutcomeSpec& outcome) const;
};

// An invalid_model error about a key of the model file: `KEY: MESSAGE`.
Error key_error(std::string key, std::string_view message);

}  // namespace tenon
