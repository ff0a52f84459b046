// A row observes an event A: one value, or a tail. With a zero part of probability pi,
//
//   P(A) = (1 - pi) P_family(A)        if A does not hold 0,
//   P(A) = pi + (1 - pi) P_family(A)   if it does,
//
// where a hurdle conditions the family on not being 0. Rows of one form share a sheet, so that no
// function branches, and the factors pi and 1 - pi that stand alone make one binary regression.
#include <cmath>
#include <utility>

#include "family/design.hpp"
#include "family/modifiers.hpp"
#include "family/probability.hpp"
#include "numeric/large_vector.hpp"

namespace tenon {
namespace {

using RowList = std::vector<int32_t>;

bool is_certain(Domain domain, double y, double trials, Censoring side) {
  if (trials == 0) return true;
  if (side == Censoring::above) return domain != Domain::real && y <= 0;
  const bool bounded = domain == Domain::successes || domain == Domain::proportion;
  return side == Censoring::below && bounded && y >= trials;
}

bool holds_zero(double y, Censoring side) {
  if (side == Censoring::none) return y == 0;
  return side == Censoring::below ? y >= 0 : y <= 0;
}

class LikelihoodWriter {
 public:
  LikelihoodWriter(const ResponseModel& model, Responses rows, Predictors predictors,
                   Likelihood& likelihood)
      : model_(model),
        family_(family_of(model)),
        rows_(std::move(rows)),
        count_(rows_.value.size()),
        predictors_(std::move(predictors)),
        likelihood_(likelihood) {}

  void write() {
    likelihood_.constant.resize(likelihood_.subjects);
    sort_rows();
    add_zero_part();
    for (const Censoring side : {Censoring::none, Censoring::below, Censoring::above}) {
      add_plain(plain_[static_cast<int>(side)], side);
      add_mixed(mixed_[static_cast<int>(side)], side);
    }
  }

 private:
  void sort_rows() {
    const bool own_zeros = family_has_zeros(model_);
    reserve_large(plain_[static_cast<int>(Censoring::none)], rows_.value.size());
    for (int32_t row = 0; row < std::ssize(rows_.value); ++row) {
      const auto [y, trials, side] = standard_row(model_, family_.domain, rows_, row);
      rows_.value[row] = y;
      if (is_certain(family_.domain, y, trials, side)) continue;
      const bool zero = model_.zeros != Zeros::none && holds_zero(y, side);
      if (zero && (own_zeros || side != Censoring::none)) {
        mixed_[static_cast<int>(side)].push_back(row);
        continue;
      }
      if (!zero) plain_[static_cast<int>(side)].push_back(row);
      if (model_.zeros != Zeros::none) {
        binary_.push_back(row);
        binary_sign_.push_back(zero ? 1 : -1);
      }
    }
  }

  Sheet& new_sheet(const RowList& list) {
    Sheet& sheet = likelihood_.sheets.emplace_back();
    sheet.owner = take(rows_.subject, list);
    return sheet;
  }

  // A row is in one plain or mixed list at most, so such a list of them all is the last user.
  template <class ByRow>
  ByRow take(ByRow& all, const RowList& list) const {
    return list.size() == count_ && &list != &binary_ ? std::move(all) : take_rows(all, list);
  }

  PredictorColumns add_columns(const RowList& list, bool with_zero, Sheet& sheet) {
    Predictors taken{take(predictors_.eta, list)};
    if (with_zero) taken.zero = take_rows(predictors_.zero.value(), list);
    if (model_.sigma_predictor) taken.log_sigma = take_rows(predictors_.log_sigma.value(), list);
    return add_predictors(std::move(taken), sheet);
  }

  FamilyRows with_data(const RowList& list, PredictorColumns columns, Sheet& sheet) {
    FamilyRows rows = family_rows(model_, columns, sheet);
    rows.y = take(rows_.value, list);
    rows.trials = rows_.trials.empty() ? large_vector(list.size(), 1.0) : take(rows_.trials, list);
    rows.free_terms = large_vector<double>(list.size());
    return rows;
  }

  void add_zero_part() {
    if (binary_.empty()) return;
    Sheet& sheet = new_sheet(binary_);
    const Expression zero{&sheet, sheet.add(take_rows(predictors_.zero.value(), binary_))};
    add_term(log_probability(model_.zero_link, zero, constant(sheet, binary_sign_)));
  }

  void add_gaussian(const RowList& list) {
    GaussianSheet sheet{take(rows_.subject, list), take(rows_.value, list),
                        take(predictors_.eta, list), model_.parameters.at(0)};
    if (family_.domain == Domain::positive) {
      for (size_t row = 0; row < list.size(); ++row) {
        sheet.response[row] = std::log(sheet.response[row]);
        likelihood_.constant[sheet.owner[row]] -= sheet.response[row];
      }
    }
    likelihood_.gaussian.push_back(std::move(sheet));
  }

  // log P_family(A)
  void add_plain(const RowList& list, Censoring side) {
    if (list.empty()) return;
    if (side == Censoring::none && family_.normal && !model_.sigma_predictor && !model_.marginal) {
      add_gaussian(list);
      return;
    }
    Sheet& sheet = new_sheet(list);
    FamilyRows rows = with_data(list, add_columns(list, model_.marginal, sheet), sheet);
    if (side == Censoring::none) {
      family_.add_density(rows);
    } else {
      add_term(family_.log_tail(rows, side));
    }
    if (is_truncated(model_)) add_term(minus_log1m_exp(family_.log_zero(rows)));
    for (int row = 0; row < sheet.rows(); ++row) {
      likelihood_.constant[sheet.owner[row]] += rows.free_terms[row];
    }
  }

  // log P_family(A), for an A that holds 0.
  Expression log_event_with_zero(FamilyRows& rows, Censoring side) const {
    if (side == Censoring::none) return family_.log_zero(rows);
    const Expression log_tail = family_.log_tail(rows, side);
    if (!is_truncated(model_)) return log_tail;
    const Expression log_zero = family_.log_zero(rows);
    const Expression log_positive_tail = log_tail + log1m_exp(log_zero - log_tail);
    return log_positive_tail + minus_log1m_exp(log_zero);
  }

  // log(pi + (1 - pi) P_family(A))
  void add_mixed(const RowList& list, Censoring side) {
    if (list.empty()) return;
    Sheet& sheet = new_sheet(list);
    const PredictorColumns columns = add_columns(list, true, sheet);
    FamilyRows rows = with_data(list, columns, sheet);
    const Expression zero{&sheet, columns.zero};
    const Expression log_event = log_event_with_zero(rows, side);
    const Expression from_family = log_failure(model_.zero_link, zero) + log_event;
    add_term(log_add_exp(log_success(model_.zero_link, zero), from_family));
  }

  const ResponseModel& model_;
  const Family& family_;
  Responses rows_;  // standard, once they are sorted
  const size_t count_;
  Predictors predictors_;
  Likelihood& likelihood_;
  RowList plain_[3];  // by censoring
  RowList mixed_[3];
  RowList binary_;
  std::vector<double> binary_sign_;
};

}  // namespace

void add_responses(const ResponseModel& model, Responses rows, Predictors predictors,
                   Likelihood& likelihood) {
  LikelihoodWriter(model, std::move(rows), std::move(predictors), likelihood).write();
}

}  // namespace tenon
