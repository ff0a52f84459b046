#include "model/model.hpp"

#include <fmt/core.h>

#include <utility>

#include "model/builder.hpp"
#include "model/event/event.hpp"
#include "model/fingerprint.hpp"
#include "model/longitudinal.hpp"
#include "model/make_likelihood.hpp"
#include "model/prior/lay_out.hpp"
#include "model/random_terms.hpp"
#include "model/subjects.hpp"
#include "numeric/parallel.hpp"
#include "spec/limits.hpp"

namespace tenon {
namespace {

void append(const std::vector<std::string>& more, std::vector<std::string>& to) {
  to.insert(to.end(), more.begin(), more.end());
}

void require_few_parameters(int count) {
  if (count <= kMaxParameters) return;
  throw Error(
      Status::limit,
      fmt::format("the model has at least {} parameters, and the limit is {}; give a factor "
                  "with many levels random effects, as in (1 | site), or use fewer cuts",
                  count, kMaxParameters));
}

int count_parameters(const ParameterMap& parameters) {
  int count = parameters.free_count();
  for (const SharedFactor& factor : parameters.shared_factors())
    if (factor.feeds_coefficients) count += factor.levels * factor.covariance.size();
  return count;
}

// Declares every outcome's parameters, and gives them their priors.
void define_outcomes(Structure& structure, Data& data, int threads) {
  Builder builder(structure, data, threads);
  const int count = static_cast<int>(structure.outcomes.size());
  // One outcome's columns have a limit of their own.
  if (count > 1) require_few_parameters(count_longitudinal_columns(builder));
  for (int o = 0; o < count; ++o)
    if (!structure.spec.outcomes[o].is_event())
      define_longitudinal(builder, o, structure.outcomes[o]);
  for (int o = 0; o < count; ++o)
    if (structure.spec.outcomes[o].is_event())
      structure.outcomes[o].event = define_event(builder, o);
  append(builder.notes(), data.dataset.notes);
  append(builder.warnings(), data.dataset.warnings);
  data.unfit = builder.unfit();
  lay_out(builder, structure, data.dataset.warnings);
}

Structure learn_structure(Spec spec, Data& data, int threads) {
  Structure structure{std::move(spec)};
  for (size_t o = 0; o < structure.spec.outcomes.size(); ++o)
    structure.spec.outcomes[o].response.arguments = data.dataset.outcomes[o].frozen_response;
  define_random_terms(structure, data.dataset);
  read_levels(structure, data.dataset);
  choose_subjects(structure, data.dataset);
  assign_subjects(structure, data);
  define_outcomes(structure, data, threads);
  return structure;
}

}  // namespace

Model::Model(Spec spec, std::span<const Table> tables, int threads)
    : data_{load_dataset(spec, tables, DataPurpose::fit, threads)} {
  bind(learn_structure(std::move(spec), data_, threads), threads);
}

Model::Model(Spec spec, Dataset dataset) : data_{std::move(dataset)} {
  bind(learn_structure(std::move(spec), data_, 1), 1);
}

Model::Model(const Structure& structure, std::span<const Table> tables, int threads)
    : data_{load_dataset(structure.spec, tables, DataPurpose::reuse, threads)} {
  Structure copy = structure;
  read_levels(copy, data_.dataset);
  assign_subjects(copy, data_);
  bind(std::move(copy), threads);
}

void Model::bind(Structure structure, int threads) {
  place_clusters(structure);
  uint64_t data_hash = 0;
  const bool large = data_.owners.front().size() >= kLeastRowsForThreads;
  parallel_for(2, large ? threads : 1, [&](int task, int) {
    if (task == 0) likelihood_ = make_likelihood(structure, data_);
    if (task == 1) data_hash = hash_data(data_.dataset);
  });
  put_gaussian_effects_first(structure, likelihood_);
  structure.fingerprints = take_fingerprints(structure, data_hash);
  parameter_map_.emplace(structure.layout);
  require_few_parameters(count_parameters(*parameter_map_));
  structure_ = std::make_shared<const Structure>(std::move(structure));
}

}  // namespace tenon
