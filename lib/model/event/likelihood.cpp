// A spell contributes exp(-H(entry, exit)), times h(exit) if it ends in an event there, or times
// 1 - exp(-H(exit, limit)) if the event is known only to come before the limit.
//
// With a cured share p, survival from time 0 is S = p + (1 - p) exp(-H). A subject without events
// contributes S, and any other 1 - p times the above from time 0; each is divided by S at entry.
#include "model/event/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/event/event.hpp"

namespace tenon {
namespace {

// The pieces of a log likelihood, gathered by kind.
struct Contributions {
  // A row for each sign * log S, which owns the stretches that make up its H.
  struct CureSurvival {
    Instants at;
    std::vector<double> sign;
    std::vector<Stretch> stretches;
    std::vector<int32_t> owner;

    void start(int32_t row, double with_sign) {
      at.add(row, 0);
      sign.push_back(with_sign);
    }
    void add(Stretch stretch) {
      stretches.push_back(stretch);
      owner.push_back(static_cast<int32_t>(sign.size()) - 1);
    }
  };

  Instants events;
  std::vector<Stretch> exposed;
  std::vector<double> exposure_sign;
  std::vector<Stretch> holding_event;
  Instants uncured;
  CureSurvival cure;

  void expose(Stretch stretch, double sign) {
    exposed.push_back(stretch);
    exposure_sign.push_back(sign);
  }
};

// An accelerated failure time family's events contribute a density, which covers (0, exit].
void gather_spell(const Spell& spell, int32_t row, bool by_density, Contributions& all) {
  if (spell.end == Spell::End::exact) all.events.add(row, spell.exit);
  if (spell.end == Spell::End::between) all.holding_event.push_back({row, spell.exit, spell.limit});
  if (spell.end == Spell::End::exact && by_density) {
    all.expose({row, 0, spell.entry}, 1);
  } else {
    all.expose({row, spell.entry, spell.exit}, -1);
  }
}

// One subject's spells, from row `first` on. Each separate spell holds back to time 0.
void gather_curable(std::span<const Spell> spells, int32_t first, bool repeated, bool by_density,
                    Contributions& all) {
  const auto count = static_cast<int32_t>(spells.size());
  const int32_t entering = repeated ? count : 1;
  const auto entered_late = [](const Spell& spell) { return spell.entry > 0; };
  if (std::ranges::any_of(spells.first(entering), entered_late)) {
    all.cure.start(first, -1);
    for (int32_t k = 0; k < entering; ++k) all.cure.add({first + k, 0, spells[k].entry});
  }
  const bool has_event = std::ranges::any_of(spells, &Spell::has_event);
  if (has_event) {
    all.uncured.add(first, 0);
  } else {
    all.cure.start(first, 1);
  }
  for (int32_t k = 0; k < count; ++k) {
    Spell spell = spells[k];
    if (k < entering) spell.entry = 0;
    if (has_event) {
      gather_spell(spell, first + k, by_density, all);
    } else {
      all.cure.add({first + k, spell.entry, spell.exit});
    }
  }
}

// A subject's rows form one term, which can read the effects of only one of the engines' subjects.
void require_one_owner(const Data& data, int outcome, std::span<const Spell> spells) {
  const std::vector<int32_t>& owners = data.owners[outcome];
  for (int32_t row = 1; row < std::ssize(spells); ++row) {
    if (!spells[row].continues || owners[row] == owners[row - 1]) continue;
    throw data.dataset.outcomes[outcome].frame.origin.error(
        row, "", "with `cure`, all of a subject's rows must be in the same group or basket.");
  }
}

Contributions gather(const OutcomeSpec& asked, std::span<const Spell> spells, int32_t first_row,
                     bool by_density) {
  Contributions all;
  const auto rows = static_cast<int32_t>(spells.size());
  if (!asked.find(PredictorSpec::Role::cure)) {
    for (int32_t k = 0; k < rows; ++k) gather_spell(spells[k], first_row + k, by_density, all);
    return all;
  }
  for (int32_t first = 0, end = 1; first < rows; first = end++) {
    while (end < rows && spells[end].continues) ++end;
    gather_curable(spells.subspan(first, end - first), first_row + first, asked.repeated,
                   by_density, all);
  }
  return all;
}

// Takes a sheet's one term away, for a function of it to stand in its place.
Expression take_term(Sheet& sheet) { return {&sheet, std::exchange(sheet.terms, {}).front()}; }

void add_normal_events(const EventPredictor& predictor, const Instants& events,
                       Likelihood& likelihood) {
  GaussianSheet sheet{predictor.start_sheet(events).owner, events.time, predictor.design(events),
                      predictor.baseline().log_own};
  likelihood.constant.resize(likelihood.subjects);
  for (size_t row = 0; row < sheet.owner.size(); ++row) {
    sheet.response[row] = std::log(sheet.response[row]);
    likelihood.constant[sheet.owner[row]] -= sheet.response[row];
  }
  likelihood.gaussian.push_back(std::move(sheet));
}

void add_events(const Hazard& hazard, const Instants& events, Likelihood& likelihood) {
  if (events.empty()) return;
  const EventPredictor& predictor = hazard.predictor();
  const AcceleratedFailure* noise = predictor.family().accelerated;
  const bool one_sigma = predictor.baseline().strata == 1 && predictor.baseline().log_own >= 0;
  if (noise && noise->normal && one_sigma && predictor.terms().empty()) {
    add_normal_events(predictor, events, likelihood);
  } else {
    likelihood.sheets.push_back(noise ? hazard.log_density(events) : hazard.log_hazard(events));
  }
}

void add_exposure(const Hazard& hazard, const Contributions& all, Likelihood& likelihood) {
  Exposure exposure = hazard.exposure(all.exposed);
  if (exposure.stretch.empty()) return;
  for (int row = 0; row < exposure.sheet.rows(); ++row) {
    exposure.sheet.weight[row] *= all.exposure_sign[exposure.stretch[row]];
  }
  likelihood.sheets.push_back(std::move(exposure.sheet));
}

void add_intervals(const Hazard& hazard, std::span<const Stretch> intervals,
                   Likelihood& likelihood) {
  if (intervals.empty()) return;
  Sheet& sheet = likelihood.sheets.emplace_back(hazard.cumulative(intervals));
  add_term(log_event_probability(take_term(sheet)));
}

void add_cure(const Hazard& hazard, const Contributions& all, Likelihood& likelihood) {
  if (!all.uncured.empty()) {
    Sheet& sheet = likelihood.sheets.emplace_back(hazard.cure_logit(all.uncured));
    add_term(log_uncured(take_term(sheet)));
  }
  if (all.cure.at.empty()) return;
  Sheet& sheet = likelihood.sheets.emplace_back(hazard.cure_logit(all.cure.at));
  const Expression logit = take_term(sheet);
  add_term(
      log_survival_with_cure(logit, hazard.add_total(all.cure.stretches, all.cure.owner, sheet)));
  sheet.weight = all.cure.sign;
}

}  // namespace

void add_spells(const Hazard& hazard, const OutcomeSpec& asked, std::span<const Spell> spells,
                int32_t first_row, Likelihood& likelihood) {
  const Contributions all =
      gather(asked, spells, first_row, hazard.predictor().family().accelerated != nullptr);
  add_events(hazard, all.events, likelihood);
  add_exposure(hazard, all, likelihood);
  add_intervals(hazard, all.holding_event, likelihood);
  add_cure(hazard, all, likelihood);
}

void add_event(const Structure& structure, const Data& data, int outcome, Likelihood& likelihood) {
  const OutcomeSpec& asked = structure.spec.outcomes[outcome];
  const std::vector<Spell> spells = read_spells(structure.spec, data.dataset, outcome);
  if (spells.empty()) return;
  check_competing(structure.spec, data.dataset, outcome, spells);
  if (asked.find(PredictorSpec::Role::cure)) require_one_owner(data, outcome, spells);
  const Hazard hazard(structure, data, outcome, std::ranges::max(spells, {}, &Spell::limit).limit);
  add_spells(hazard, asked, spells, 0, likelihood);
}

}  // namespace tenon
