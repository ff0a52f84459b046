#include "model/event/associations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/regression.hpp"
#include "numeric/wording.hpp"
#include "spec/limits.hpp"

namespace tenon {
namespace {

// One of the numbers that an association stands for.
struct Choice {
  Reading reading;
  std::string suffix;  // of its name
  Moments rough;       // of area(), per unit of time
};

// A column's name and factors, as far as they have been expanded.
struct Product {
  std::string name;
  std::vector<Choice> factors;
};

// Of one trial.
Moments response_spread(const OutcomeSpec& marker, const OutcomeData& data) {
  std::vector<double> values = data.response.front();
  if (marker.response.kind == Response::Kind::trials) {
    for (size_t row = 0; row < values.size(); ++row) {
      values[row] /= std::max(values[row] + data.response[1][row], 1.0);
    }
  }
  const Moments spread = moments_of(values);
  return {spread.mean, spread.sd > 0 ? spread.sd : 1};
}

class AssociationWriter {
 public:
  AssociationWriter(Builder& builder, int outcome, const FollowUp& follow_up)
      : builder_(builder),
        structure_(builder.structure()),
        asked_(builder.spec().outcomes[outcome]),
        follow_up_(follow_up) {}

  std::vector<Product> expand(const CodedColumn& column, const CodingState& coding) const {
    std::vector<Product> products(1);
    auto association = column.associations.begin();
    for (const CodedColumn::Part& part : column.parts) {
      for (Product& product : products)
        product.name += (product.name.empty() ? "" : ":") + part.name;
      if (coding.variables[part.variable].kind != CodedVariable::Kind::association) continue;
      products = times_each(products, choices(*association++));
    }
    return products;
  }

  AssociationTerm declare(const Product& product, int column, std::span<const double> multiplier,
                          Centring& centring) {
    const Moments rough = product_spread(product, multiplier);
    if (!(rough.sd > 0)) {
      throw asked_.formula().expr.error(fmt::format(
          "{} is zero in every row, so its coefficient cannot be estimated. Remove the term.",
          product.name));
    }
    AssociationTerm term{.column = column};
    term.alpha = builder_.parameters().real(
        slope_declaration({"alpha", {asked_.name, product.name}}, 1 / rough.sd));
    for (const Choice& factor : product.factors) term.readings.push_back(factor.reading);
    if (rough.mean != 0) centring.push_back({term.alpha, rough.mean});
    return term;
  }

 private:
  std::vector<Product> times_each(const std::vector<Product>& products,
                                  const std::vector<Choice>& choices) const {
    if (products.size() * choices.size() > kMaxColumns) {
      throw asked_.formula().expr.error(
          fmt::format("a product of effects() has more than {} coefficients.", kMaxColumns),
          Status::limit);
    }
    std::vector<Product> longer;
    for (const Choice& choice : choices) {
      for (Product product : products) {
        product.name += choice.suffix;
        product.factors.push_back(choice);
        longer.push_back(std::move(product));
      }
    }
    return longer;
  }

  std::vector<Choice> choices(const Association& association) const {
    const int marker = builder_.spec().outcome_index(association.outcome);
    const Reading reading{association.kind, marker, association.lag};
    std::vector<Choice> found = association.kind == Association::Kind::effects
                                    ? effects(reading)
                                    : std::vector<Choice>{{reading, "", rough_spread(reading)}};
    const bool fixed_only = structure_.outcomes[marker].predictors.front().random.empty();
    if (found.empty() || (association.kind == Association::Kind::deviation && fixed_only)) {
      throw asked_.formula().expr.error(fmt::format(
          "{} reads random effects, but {} has none. Add a term such as (1 | {}) to its formula.",
          association.name, in_quotes(association.outcome), builder_.spec().subject));
    }
    return found;
  }

  Moments rough_spread(const Reading& reading) const {
    const Predictor& predictor = structure_.outcomes[reading.outcome].predictors.front();
    if (reading.kind == Association::Kind::deviation) return {0, predictor.scale};
    if (reading.kind == Association::Kind::mean) {
      return response_spread(builder_.spec().outcomes[reading.outcome],
                             builder_.data().dataset.outcomes[reading.outcome]);
    }
    if (reading.kind != Association::Kind::slope) return {predictor.location, predictor.scale};
    if (time_shape(predictor).degree == 0) {
      throw asked_.formula().expr.error(
          fmt::format("the slope of {} is always zero, since its formula has no trend in the "
                      "`time` column. Add one, or remove slope().",
                      in_quotes(predictor.name)));
    }
    return {0, predictor.scale / follow_up_.last_time};
  }

  // The suffix has the predictor, unless it is the main one, and the group, where clusters' effects
  // stand beside others: ".time", ".zero.Intercept", ".centre.Intercept".
  std::vector<Choice> effects(Reading reading) const {
    const std::vector<Predictor>& predictors = structure_.outcomes[reading.outcome].predictors;
    std::vector<Choice> found;
    for (reading.predictor = 0; reading.predictor < std::ssize(predictors); ++reading.predictor) {
      const Predictor& predictor = predictors[reading.predictor];
      const std::string role = predictor.name.substr(predictors.front().name.size());
      for (reading.part = 0; reading.part < std::ssize(predictor.random); ++reading.part) {
        const RandomPart& part = predictor.random[reading.part];
        const Grouping& grouping = structure_.groupings[part.grouping];
        const bool alone =
            std::ranges::count(predictor.random, part.grouping, &RandomPart::grouping) ==
            std::ssize(predictor.random);
        const std::string group = alone || grouping.of_subjects ? "" : "." + grouping.name;
        for (reading.column = 0; reading.column < part.coding.size(); ++reading.column) {
          const int effect = part.first_effect + reading.column;
          found.push_back({reading,
                           role + group + "." + grouping.effects[effect].column,
                           {0, builder_.effect_scales()[part.grouping][effect].unit}});
        }
      }
    }
    return found;
  }

  // Over the ends of the spells, as if the factors were independent.
  Moments product_spread(const Product& product, std::span<const double> multiplier) const {
    std::vector<double> means(multiplier.begin(), multiplier.end());
    double within = 0;
    for (size_t i = 0; i < means.size(); ++i) {
      double variance = 0;
      for (const auto& [reading, suffix, rough] : product.factors) {
        const double length = std::max(follow_up_.ends.time[i] - reading.lag, 0.0);
        const double factor = reading.kind == Association::Kind::area ? length : 1;
        variance = factor * factor *
                   (variance * (rough.mean * rough.mean + rough.sd * rough.sd) +
                    means[i] * means[i] * rough.sd * rough.sd);
        means[i] *= factor * rough.mean;
      }
      within += variance / static_cast<double>(means.size());
    }
    // The spread that comes of the markers' means is for the other terms to explain.
    return {moments_of(means).mean, std::sqrt(within)};
  }

  Builder& builder_;
  const Structure& structure_;
  const OutcomeSpec& asked_;
  const FollowUp& follow_up_;
};

}  // namespace

std::vector<AssociationTerm> declare_associations(Builder& builder, int outcome,
                                                  const FollowUp& follow_up, Centring& centring) {
  if (builder.spec().outcomes[outcome].formula().associations().empty()) return {};
  const Coding& fixed = *builder.structure().outcomes[outcome].predictors.front().fixed;
  const Coding::Matrix multipliers =
      fixed.values({builder.data().dataset.outcomes[outcome].frame, follow_up.ends.row,
                    builder.spec().time, follow_up.ends.time});
  AssociationWriter writer(builder, outcome, follow_up);
  std::vector<AssociationTerm> terms;
  for (int column = 0; column < fixed.size(); ++column) {
    if (fixed.columns()[column].associations.empty()) continue;
    for (const Product& product : writer.expand(fixed.columns()[column], fixed.state())) {
      terms.push_back(writer.declare(product, column, multipliers[column], centring));
    }
  }
  return terms;
}

}  // namespace tenon
