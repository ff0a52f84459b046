#include "model/data/new_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "model/data/new_rows.hpp"
#include "numeric/wording.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

bool is_constant(const NewDataRequest& request, const std::string& column) {
  return std::ranges::any_of(request.constants, [&](auto& entry) { return entry.first == column; });
}

Spec pointed_at(const NewDataRequest& request, Spec spec) {
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    spec.outcomes[o].data = request.tables[request.sources[o].table].name();
  }
  return spec;
}

// Only subjects and covariates have to be there. Visits that are labelled, as by factor(time), make
// time a covariate like any other.
std::vector<OutcomeNeeds> relaxed_needs(const Spec& spec, const NewDataRequest& request) {
  std::vector<OutcomeNeeds> all = find_needs(spec);
  for (size_t o = 0; o < all.size(); ++o) {
    const bool of_visits = !spec.outcomes[o].is_event();
    for (ColumnNeed& need : all[o].columns) {
      if (need.name == spec.subject) continue;
      if (of_visits && need.name == spec.time && !all[o].has_time) need.covariate = need.complete;
      const bool stored_once =
          of_visits && need.response && !need.own && request.sources[o].responses;
      need.optional = (!need.covariate && !stored_once) || is_constant(request, need.name);
      need.own = false;
    }
  }
  return all;
}

class NewDataLoader {
 public:
  NewDataLoader(Spec spec, const NewDataRequest& request)
      : request_(request),
        spec_(pointed_at(request, std::move(spec))),
        lenient_(request.lenient || spec_.drop_missing),
        needs_(relaxed_needs(spec_, request)),
        sources_(spec_, needs_, request.tables) {}

  NewData load() && {
    dataset().notes = sources_.notes();
    spec_.subject.empty() ? number_rows() : order_subjects();
    if (dataset().subjects.empty()) {
      throw Error(Status::invalid_data, request_.tables[0].name() + " has no rows to predict for.",
                  {.table = request_.tables[0].name()});
    }
    const int count = static_cast<int>(needs_.size());
    for (int o = 0; o < count; ++o) load_outcome(o);
    for (int o = 0; o < count; ++o) pass_gaps_to_readers(o);
    for (int o = 0; o < count && !spec_.subject.empty(); ++o) report_gaps(o);
    return std::move(data_);
  }

 private:
  Dataset& dataset() { return data_.dataset; }

  void order_subjects() {
    dataset().subjects = sources_.subjects();
    sort_levels(dataset().subjects);
    numbers_ = places_among(sources_.subjects(), dataset().subjects);
  }

  // `numbers_` gets each table's first subject.
  void number_rows() {
    numbers_.assign(request_.tables.size(), -1);
    for (int o = 0; o < std::ssize(needs_); ++o) {
      int32_t& first = numbers_[request_.sources[o].table];
      if (first >= 0) continue;
      first = static_cast<int32_t>(dataset().subjects.size());
      const std::string table = numbers_.size() > 1 ? spec_.outcomes[o].data + ":" : "";
      for (int row = 1; row <= sources_.table(o).cells.rows(); ++row) {
        dataset().subjects.push_back(table + std::to_string(row));
      }
    }
  }

  std::vector<int32_t> subjects_of_rows(int o) const {
    const LinkedTable& table = sources_.table(o);
    std::vector<int32_t> subjects(table.cells.rows(), -1);
    if (spec_.subject.empty()) {
      std::iota(subjects.begin(), subjects.end(), numbers_[request_.sources[o].table]);
      return subjects;
    }
    for (int row = 0; row < table.cells.rows(); ++row) {
      if (table.subject[row] >= 0) {
        subjects[row] = numbers_[table.subject[row]];
      } else if (!request_.lenient) {
        throw table.cells.origin->error(row, spec_.subject, "the subject is missing.");
      }
    }
    return subjects;
  }

  Cell constant_cell(const std::string& column) {
    const auto entry =
        std::ranges::find_if(request_.constants, [&](auto& one) { return one.first == column; });
    const auto origin =
        std::make_shared<const Origin>(Origin{"the settings", false, {-1}, {"The profile"}});
    constants_.push_back({column, origin});
    constants_.back().append(entry->second);
    return {&constants_.back(), 0};
  }

  std::vector<NewCovariate> covariates_of(const NewRows& rows) {
    std::vector<NewCovariate> covariates;
    for (const ColumnNeed& need : rows.needs.columns) {
      if (!need.covariate && !need.in_history) continue;
      std::vector<Cell> cells(rows.labels.size());
      const bool constant = is_constant(request_, need.name);
      if (constant) {
        std::ranges::fill(cells, constant_cell(need.name));
      } else if (!spec_.subject.empty()) {
        const std::vector<Cell> stored = sources_.stored_once(need);
        for (size_t s = 0; s < stored.size(); ++s) cells[numbers_[s]] = stored[s];
      }
      covariates.push_back({&need, constant ? nullptr : rows.find(need.name), std::move(cells)});
    }
    return covariates;
  }

  void load_outcome(int o) {
    const NewRows rows{spec_,
                       spec_.outcomes[o],
                       needs_[o],
                       *sources_.table(o).cells.origin,
                       sources_.columns(o),
                       subjects_of_rows(o),
                       dataset().subjects};
    OutcomeData data;
    if (request_.sources[o].responses) data = read_new_responses(rows, lenient_, dataset());
    NewHistory read = read_new_history(rows, covariates_of(rows), request_.until);
    data.history = std::move(read.history);
    dataset().outcomes.push_back(std::move(data));
    data_.coverage.push_back(std::move(read.coverage));
    lacking_.push_back(std::move(read.lacking));
  }

  void pass_gaps_to_readers(int marker) {
    const std::vector<int32_t>& first = dataset().outcomes[marker].history->first;
    for (const int reader : needs_[marker].readers) {
      for (size_t s = 0; s + 1 < first.size(); ++s) {
        if (first[s] < first[s + 1]) continue;
        data_.coverage[reader].complete[s] = false;
        lacking_[reader] = lacking_[marker];
      }
    }
  }

  void report_gaps(int o) {
    std::vector<std::string> subjects;
    for (size_t s = 0; s < dataset().subjects.size(); ++s) {
      if (!data_.coverage[o].complete[s]) subjects.push_back(dataset().subjects[s]);
    }
    if (subjects.empty()) return;
    const OutcomeSpec& outcome = spec_.outcomes[o];
    const std::string fault =
        fmt::format("{} cannot be predicted for subject{} {}: a covariate, such as {}, is missing.",
                    outcome.name, subjects.size() == 1 ? "" : "s", quoted_list(subjects),
                    in_quotes(lacking_[o]));
    const bool nobody = subjects.size() == dataset().subjects.size();
    if (nobody || (outcome.is_event() && !lenient_)) {
      throw Error(Status::invalid_data, fault + " Fill it in.",
                  {.table = outcome.data, .column = lacking_[o]});
    }
    dataset().warnings.push_back(fault);
  }

  const NewDataRequest& request_;
  const Spec spec_;
  const bool lenient_;
  const std::vector<OutcomeNeeds> needs_;
  const Sources sources_;
  std::vector<int32_t> numbers_;  // from a subject's number in the sources to that in the data set
  std::deque<CellColumn> constants_;
  std::vector<std::string> lacking_;  // per outcome
  NewData data_;
};

}  // namespace

NewData load_new_data(Spec spec, const NewDataRequest& request) {
  return NewDataLoader(std::move(spec), request).load();
}

}  // namespace tenon
