#include "compare/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "model/structure.hpp"
#include "numeric/wording.hpp"
#include "posterior/catalogue.hpp"

namespace tenon {
namespace {

constexpr size_t kUnpairedShown = 6;

// A fit's parameters by name, spelt exactly or else but for spaces and quotation marks.
class NameIndex {
 public:
  explicit NameIndex(const Fit& fit) {
    for (int k = 0; k < std::ssize(fit.parameters); ++k) {
      exact_.emplace(fit.parameters[k].name, k);
      loose_.emplace(ParameterName::split(fit.parameters[k].name).components, k);
    }
  }

  std::optional<Quantity> find(const std::string& name) const {
    const auto as_quantity = [&](int k) { return Quantity(name, {{Stored::Kind::parameter, k}}); };
    if (const auto k = exact_.find(name); k != exact_.end()) return as_quantity(k->second);
    const auto k = loose_.find(ParameterName::split(name).components);
    return k != loose_.end() ? std::optional(as_quantity(k->second)) : std::nullopt;
  }

 private:
  std::map<std::string_view, int> exact_;
  std::map<std::vector<std::string>, int> loose_;
};

void add_pair(const Comparison& comparison, Quantity leading, Quantity other, Pairing& pairing) {
  pairing.pairs.push_back({std::move(other), std::move(leading)});
  if (comparison.lead() == 0) std::swap(pairing.pairs.back()[0], pairing.pairs.back()[1]);
}

// Those of the model file's quantities that the outside fit lacks, but has the parameters for.
void derive_named(const Comparison& comparison, const Fit& ours, const Fit& theirs,
                  Pairing& pairing) {
  const NameIndex index(theirs);
  const auto has = [&](const std::string& name) { return index.find(name).has_value(); };
  for (const QuantitySpec& spec : ours.structure->spec.quantities) {
    const std::vector<std::string> used = spec.expr.variables();
    if (has(spec.name) || !std::all_of(used.begin(), used.end(), has)) continue;
    add_pair(comparison, Catalogue(ours).parse(spec.name),
             Catalogue(theirs).parse(spec.expr.to_string()).renamed(spec.name), pairing);
  }
}

void note_unpaired(const Comparison& comparison, int side, Pairing& pairing) {
  std::set<std::string_view> names;
  std::set<int> used;
  for (const auto& pair : pairing.pairs) {
    names.insert(pair[side].name());
    if (pair[side].is_plain()) used.insert(pair[side].inputs().front().index);
  }
  const Fit& fit = *comparison.fit(side);
  const std::vector<Quantity> all = Catalogue(fit).reported({});
  std::vector<std::string> alone;
  for (int k = 0; k < std::ssize(all); ++k) {
    if (!used.contains(k) && !names.contains(all[k].name())) alone.push_back(all[k].name());
  }
  if (alone.empty()) return;
  pairing.notes.push_back(fmt::format("Not compared, as only {} has the name: {}.",
                                      comparison.label(side), list_of(alone, kUnpairedShown)));
}

Pairing pair_by_name(const Comparison& comparison) {
  const Fit& leader = *comparison.fit(comparison.lead());
  const Fit& other = *comparison.fit(1 - comparison.lead());
  const Catalogue catalogue(leader);
  std::vector<Quantity> leading = catalogue.reported({});
  leading.insert(leading.end(), catalogue.twins().begin(), catalogue.twins().end());
  Pairing pairing = pair_with(comparison, leading);
  if (leader.structure && other.has_draws()) derive_named(comparison, leader, other, pairing);
  for (const int side : {0, 1}) note_unpaired(comparison, side, pairing);
  if (!pairing.pairs.empty()) return pairing;
  throw Error(Status::mismatch,
              fmt::format("the two fits have no name in common. Rename the outside fit's, as in "
                          "\"{} = {}\".",
                          other.parameters.front().name, leading.front().name()));
}

}  // namespace

std::vector<Quantity> Pairing::side(int side) const {
  std::vector<Quantity> quantities;
  quantities.reserve(pairs.size());
  for (const auto& pair : pairs) quantities.push_back(pair[side]);
  return quantities;
}

Pairing pair_with(const Comparison& comparison, std::span<const Quantity> leading) {
  const Fit& other = *comparison.fit(1 - comparison.lead());
  const NameIndex index(other);
  Pairing pairing;
  for (const Quantity& quantity : leading) {
    const auto twin = other.structure ? std::optional(quantity) : index.find(quantity.name());
    if (twin) add_pair(comparison, quantity, *twin, pairing);
  }
  return pairing;
}

Pairing pair_quantities(const Comparison& comparison, std::span<const std::string> expressions) {
  const Catalogue leading(*comparison.fit(comparison.lead()));
  const Fit& other = *comparison.fit(1 - comparison.lead());
  if (other.structure) return pair_with(comparison, leading.reported(expressions));
  Pairing pairing = pair_by_name(comparison);
  for (const std::string& text : expressions) {
    Quantity ours = leading.parse(text);
    try {
      add_pair(comparison, std::move(ours), Catalogue(other).parse(text), pairing);
    } catch (const Error& error) {
      throw Error(error.status(),
                  fmt::format("in {}: {}", other.elsewhere.files.front(), error.what()),
                  error.place());
    }
  }
  return pairing;
}

}  // namespace tenon
