#include "posterior/units.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "family/design.hpp"
#include "model/make_likelihood.hpp"
#include "model/model.hpp"
#include "numeric/lists.hpp"

namespace tenon {
namespace {

constexpr int kMaxOwnEffects = 32;  // per unit

// Calls visit(design, the unit of each of its rows).
template <class Visit>
void for_each_design(Likelihood& likelihood, const Visit& visit) {
  const auto in_sheet = [&](Sheet& sheet, const std::vector<int32_t>& units) {
    for (Sheet::Column& column : sheet.columns) {
      if (Design* design = std::get_if<Design>(&column)) visit(*design, units);
    }
  };
  for (GaussianSheet& sheet : likelihood.gaussian) visit(sheet.mean, sheet.owner);
  for (Sheet& sheet : likelihood.sheets) {
    in_sheet(sheet, sheet.owner);
    for (Sheet& part : sheet.parts) in_sheet(part, gather(sheet.owner, part.owner));
  }
}

// A grouping of clusters, and where its levels lie among the units.
class Nesting {
 public:
  Nesting(const Grouping& grouping, Likelihood& likelihood)
      : offset_(grouping.offset),
        size_(static_cast<int>(grouping.effects.size())),
        unit_(grouping.levels.size(), -1),
        slot_(grouping.levels.size()) {
    std::vector<int> levels_held(likelihood.subjects);
    for_each_design(likelihood, [&](const Design& design, const std::vector<int32_t>& units) {
      for (const Design::Lookup& lookup : design.cluster) {
        for (size_t row = 0; reads(lookup) && row < units.size(); ++row) {
          const int level = (lookup.index[row] - offset_) / size_;
          if (unit_[level] < 0) {
            unit_[level] = units[row];
            slot_[level] = levels_held[units[row]]++;
            slots_ = std::max(slots_, slot_[level] + 1);
          }
          is_own_ = is_own_ && unit_[level] == units[row];
        }
      }
    });
  }

  bool is_own() const { return is_own_; }
  int slots() const { return slots_; }  // the most levels that a unit has
  int unit_of(size_t level) const { return unit_[level]; }

  // Gives every unit `slots` independent sets of these effects, after the `first` that it has.
  void move_to_subjects(const CovarianceLayout& covariance, int first,
                        UnitModel::Component& component) const {
    for (int slot = 0; slot < slots_; ++slot) {
      for (CovarianceBlock block : covariance) {
        for (CovarianceBlock::Sd& sd : block.sds) sd.effect += first + slot * size_;
        component.layout.subject.push_back(std::move(block));
      }
    }
    for_each_design(component.likelihood, [&](Design& design, const std::vector<int32_t>& units) {
      for (const Design::Lookup& lookup : design.cluster) {
        for (size_t row = 0; reads(lookup) && row < units.size(); ++row) {
          const int place = lookup.index[row] - offset_;
          const int effect = first + slot_[place / size_] * size_ + place % size_;
          subject_column(design, effect, units.size())[row] += lookup.values[row];
        }
      }
      std::erase_if(design.cluster, [&](const Design::Lookup& lookup) { return reads(lookup); });
    });
  }

 private:
  // A lookup reads one grouping only.
  bool reads(const Design::Lookup& lookup) const {
    return !lookup.index.empty() && lookup.index[0] >= offset_ &&
           lookup.index[0] < offset_ + size_ * std::ssize(unit_);
  }

  static std::vector<double>& subject_column(Design& design, int effect, size_t rows) {
    for (Design::Column& column : design.subject) {
      if (column.index == effect) return column.values;
    }
    design.subject.push_back({effect, std::vector<double>(rows)});
    return design.subject.back().values;
  }

  int offset_;
  int size_;
  std::vector<int32_t> unit_;
  std::vector<int> slot_;
  int slots_ = 0;
  bool is_own_ = true;
};

// With a basket to each unit and b ~ N(0, tau^2) as its effect, theta is either mu + b or else
// own_location() + own_sd * z for a standard normal z.
void mix_baskets(const BasketPrior& prior, const Nesting& nesting, UnitModel& model) {
  model.components.push_back(model.components.front());
  UnitModel::Component& pooled = model.components.front();
  UnitModel::Component& alone = model.components.back();
  std::vector<BasketPrior::Basket> baskets(pooled.likelihood.subjects);
  for (size_t j = 0; j < prior.baskets.size(); ++j) {
    if (nesting.unit_of(j) >= 0) baskets[nesting.unit_of(j)] = prior.baskets[j];
  }
  for (const BasketPrior::Basket& basket : baskets) {
    pooled.weights.push_back(basket.exchangeable);
    alone.weights.push_back(1 - basket.exchangeable);
  }
  for_each_design(pooled.likelihood, [&](Design& design, const std::vector<int32_t>&) {
    if (!design.subject.empty()) design.fixed.push_back({prior.mean, design.subject[0].values});
  });
  alone.layout.subject.front().sds.front() = {.effect = 0};
  for_each_design(alone.likelihood, [&](Design& design, const std::vector<int32_t>& units) {
    if (design.subject.empty()) return;
    for (const BasketPrior::Term& term : prior.centring) {
      std::vector<double> values = design.subject[0].values;
      for (size_t row = 0; row < units.size(); ++row)
        values[row] *= baskets[units[row]].centred ? -term.weight : 0;
      design.fixed.push_back({term.coefficient, std::move(values)});
    }
    design.offset.resize(units.size());
    for (size_t row = 0; row < units.size(); ++row) {
      double& multiplier = design.subject[0].values[row];
      design.offset[row] += multiplier * baskets[units[row]].own_mean;
      multiplier *= baskets[units[row]].own_sd;
    }
  });
}

// Makes clusters, the last in u, of the model's subjects. Returns their grouping.
const Grouping* subjects_to_clusters(const Model& model, Structure& structure) {
  const auto grouping = std::ranges::find(structure.groupings, true, &Grouping::of_subjects);
  if (grouping == structure.groupings.end()) return nullptr;
  grouping->of_subjects = false;
  grouping->levels = model.data().labels;
  grouping->offset = model.parameter_map().shared_count();
  Layout& layout = structure.layout;
  layout.factors.push_back(
      {static_cast<int>(grouping->levels.size()), std::exchange(layout.subject, {}), false});
  layout.baskets.reset();
  return &*grouping;
}

std::vector<int32_t> subjects_of_units(const Model& model, const Units& units) {
  std::vector<int32_t> subjects(units.count, -1);
  for (size_t outcome = 0; outcome < units.of_row.size(); ++outcome) {
    const std::vector<int32_t>& owners = model.data().owners[outcome];
    for (size_t row = 0; row < owners.size(); ++row) {
      const int32_t earlier = std::exchange(subjects[units.of_row[outcome][row]], owners[row]);
      if (earlier >= 0 && earlier != owners[row]) return {};
    }
  }
  return contains(subjects, -1) ? std::vector<int32_t>() : subjects;
}

// Some rows, with their owners' new numbers.
struct KeptRows {
  std::vector<int32_t> rows;
  std::vector<int32_t> owners;

  // `kept` lists some of so many owners.
  KeptRows(std::span<const int32_t> all_owners, std::span<const int32_t> kept, int count) {
    std::vector<int32_t> number(count, -1);
    for (int32_t k = 0; k < std::ssize(kept); ++k) number[kept[k]] = k;
    for (int32_t row = 0; row < std::ssize(all_owners); ++row) {
      if (number[all_owners[row]] < 0) continue;
      rows.push_back(row);
      owners.push_back(number[all_owners[row]]);
    }
  }
};

Sheet rows_of_owners(const Sheet& sheet, std::span<const int32_t> owners, int count) {
  const KeptRows kept(sheet.owner, owners, count);
  Sheet taken{kept.owners, {}, {}, sheet.terms, take_rows(sheet.weight, kept.rows)};
  for (const Sheet::Column& column : sheet.columns) {
    if (const auto* design = std::get_if<Design>(&column)) {
      taken.add(take_rows(*design, kept.rows));
    } else if (const auto* constant = std::get_if<Sheet::Constant>(&column)) {
      taken.add(Sheet::Constant{take_rows(constant->values, kept.rows)});
    } else {
      taken.add(column);
    }
  }
  for (const Sheet& part : sheet.parts)
    taken.parts.push_back(rows_of_owners(part, kept.rows, sheet.rows()));
  return taken;
}

}  // namespace

UnitModel::Component UnitModel::Component::of(std::span<const int32_t> units) const {
  Likelihood taken{static_cast<int>(units.size()), {}, {}, take_rows(likelihood.constant, units)};
  for (const Sheet& sheet : likelihood.sheets) {
    taken.sheets.push_back(rows_of_owners(sheet, units, likelihood.subjects));
    if (taken.sheets.back().rows() == 0) taken.sheets.pop_back();
  }
  for (const GaussianSheet& sheet : likelihood.gaussian) {
    const KeptRows kept(sheet.owner, units, likelihood.subjects);
    if (kept.rows.empty()) continue;
    taken.gaussian.push_back({kept.owners, take_rows(sheet.response, kept.rows),
                              take_rows(sheet.mean, kept.rows), sheet.log_sigma});
  }
  return {std::move(taken), layout, take_rows(weights, units)};
}

Units find_units(const Model& model) {
  const Dataset& dataset = model.data().dataset;
  Units units{static_cast<int>(dataset.subjects.size()), {}};
  for (const OutcomeData& outcome : dataset.outcomes) {
    std::vector<int32_t>& of_row = units.of_row.emplace_back(outcome.subject);
    if (!model.structure()->spec.subject.empty()) continue;
    std::vector<int32_t> order(outcome.frame.rows());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int32_t row) { return outcome.frame.origin.lines[row]; });
    of_row.resize(order.size());
    for (const int32_t row : order) of_row[row] = units.count++;
  }
  return units;
}

UnitModel regroup_by_unit(const Model& model, const Units& units) {
  Structure structure = *model.structure();
  const bool by_key = structure.subjects == Subjects::key;
  const Grouping* former = by_key ? nullptr : subjects_to_clusters(model, structure);
  UnitModel made;
  made.components.push_back(
      {by_key ? model.likelihood()
              : make_likelihood(structure, {model.data().dataset, units.count, units.of_row}),
       structure.layout});
  if (former) made.appended = static_cast<int>(former->levels.size() * former->effects.size());

  const std::optional<BasketPrior>& baskets = model.parameter_map().basket_prior();
  const std::vector<Layout::Factor>& factors = structure.layout.factors;
  auto factor = std::ranges::find(factors, false, &Layout::Factor::walk);
  int own_effects = by_key ? model.parameter_map().subject_covariance().size() : 0;
  for (const Grouping& grouping : structure.groupings) {
    if (grouping.of_subjects) {
      made.integrated.push_back(grouping.name);
      continue;
    }
    const Layout::Factor& own_factor = &grouping == former ? factors.back() : *factor++;
    const Nesting nesting(grouping, made.components.front().likelihood);
    const int64_t needed = nesting.slots() * std::ssize(grouping.effects);
    if (!nesting.is_own() || own_effects + needed > (baskets ? 1 : kMaxOwnEffects)) {
      (nesting.is_own() ? made.too_many : made.shared).push_back(grouping.name);
      made.reads_effects = made.reads_effects || &grouping == former;
      continue;
    }
    nesting.move_to_subjects(own_factor.covariance, own_effects, made.components.front());
    own_effects += static_cast<int>(needed);
    made.integrated.push_back(grouping.name);
    if (baskets) mix_baskets(*baskets, nesting, made);
  }
  if (made.reads_effects) made.subject_of_unit = subjects_of_units(model, units);
  return made;
}

}  // namespace tenon
