// Which entry of [priors] or [initial] applies to a parameter.
#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/declarations.hpp"
#include "spec/spec.hpp"

namespace tenon {

// The same parameter on the variance scale; its head is empty if there is none.
inline Name twin_of(const Name& name) {
  if (name.head == "sigma" || name.head == "tau") return {name.head + "2", name.parts};
  if (name.head == "sd") return {"var", name.parts};
  if (name.head == "cor") return {"cov", name.parts};
  return {};
}

template <class Value>
class Rules {
 public:
  using Rule = Keyed<Value>;
  struct Match {
    const Rule* rule = nullptr;
    bool twin = false;  // whether its key is on the variance scale

    explicit operator bool() const { return rule != nullptr; }
    size_t specificity() const { return rule ? rule->prefix.components.size() : 0; }
  };

  Rules(std::string table, const std::vector<Rule>& rules)
      : table_(std::move(table)), rules_(rules), used_(rules.size()) {}

  // The most specific entry for the name or its twin. All that match count as used.
  Match find(const Name& name) {
    if (rules_.empty()) return {};
    Match best;
    std::vector<Match> matches;
    collect(name, false, matches);
    if (const Name twin = twin_of(name); !twin.head.empty()) collect(twin, true, matches);
    for (const Match& match : matches)
      if (match.specificity() > best.specificity()) best = match;
    for (const Match& match : matches)
      if (match.rule != best.rule && match.specificity() == best.specificity())
        throw clash(*best.rule, *match.rule, name);
    return best;
  }

  const std::vector<Rule>& all() const { return rules_; }
  bool used(const Rule& rule) const { return used_[&rule - rules_.data()]; }
  void use(const Rule& rule) { used_[&rule - rules_.data()] = true; }

  Error error(const Rule& rule, std::string_view message) const {
    return key_error(table_ + "." + rule.key, message);
  }
  Error clash(const Rule& first, const Rule& second, const Name& name) const {
    return error(second, fmt::format("this key and \"{}\" both apply to {}, and neither is more "
                                     "specific. Keep one of them.",
                                     first.key, name.text()));
  }

 private:
  void collect(const Name& name, bool twin, std::vector<Match>& matches) {
    const ParameterName whole = ParameterName::split(name.text());
    // A pair of effects may be named in either order.
    ParameterName reversed = whole;
    if (name.head == "cor" || name.head == "cov")
      std::swap(reversed.components.back(), reversed.components.end()[-2]);
    for (const Rule& rule : rules_) {
      if (!rule.prefix.is_prefix_of(whole) && rule.prefix != reversed) continue;
      use(rule);
      matches.push_back({&rule, twin});
    }
  }

  std::string table_;
  const std::vector<Rule>& rules_;
  std::vector<bool> used_;
};

}  // namespace tenon
