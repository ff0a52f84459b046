#include "posterior/saved_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/fingerprint.hpp"
#include "model/model.hpp"
#include "numeric/text_file.hpp"
#include "posterior/saved/contents.hpp"
#include "posterior/saved/require.hpp"

namespace tenon {
namespace {

constexpr int64_t kMaxSavedBytes = 16'000'000'000;

// The warnings on the data go with the fit's own, as they are shown.
std::vector<std::string> warnings_with_data(const Fit& fit) {
  std::vector<std::string> warnings;
  if (fit.model) warnings = fit.model->warnings();
  for (const std::string& warning : fit.warnings) {
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  }
  return warnings;
}

// The tables go through the same reading, and so the same checks, as any others.
std::shared_ptr<const Model> bind_tables(saved::Contents& contents) {
  saved::require(!contents.tables->empty(), "tables");  // or else the model would open files
  auto model = std::make_shared<const Model>(contents.structure, *contents.tables);
  const ParameterMap& map = model->parameter_map();
  const int effects = contents.draws.effects.variables();
  saved::require(model->structure()->fingerprints.data == contents.structure.fingerprints.data &&
                     map.size() == contents.draws.points.variables() &&
                     (effects == 0 ||
                      effects == int64_t{model->data().subjects} * map.subject_covariance().size()),
                 "tables");
  return model;
}

Fit read_fit(const saved::Sections& sections) {
  saved::Archive archive(sections);
  saved::Contents contents{};
  transfer(archive, contents);
  check_contents(contents);

  Fit fit = std::move(contents.fit);
  if (contents.tables) {
    fit.model = bind_tables(contents);
    fit.structure = fit.model->structure();
  } else {
    Fingerprints& fingerprints = contents.structure.fingerprints;
    fingerprints = take_fingerprints(contents.structure, fingerprints.data);
    fit.structure = std::make_shared<const Structure>(std::move(contents.structure));
  }
  fit.parameters = fit.structure->layout.parameters;
  fit.draws = [draws = std::make_shared<const JointDraws>(
                   std::move(contents.draws))]() -> const JointDraws& { return *draws; };
  return fit;
}

}  // namespace

std::string save_fit(const Fit& fit, const SaveOptions& options) {
  if (fit.is_from_elsewhere()) {
    throw Error(Status::invalid_argument,
                "only a fit that tenon made can be saved. Keep the files that this one came from.");
  }
  if (options.keep_data && !fit.model) {
    throw Error(Status::invalid_argument,
                "this fit was loaded without its data, so they cannot be saved with it.");
  }
  const JointDraws& draws = fit.draws();
  saved::Contents contents{*fit.structure, fit, {draws.values, draws.points, {}}, {}};
  contents.fit.warnings = warnings_with_data(fit);
  if (options.keep_data || fit.structure->subjects_are_clusters())
    contents.draws.effects = draws.effects;
  if (options.keep_data) {
    contents.tables = fit.model->data().dataset.tables;
  } else {
    anonymise(contents, fit.model.get());
  }
  saved::Archive archive;
  transfer(archive, contents);
  return archive.sealed();
}

Fit load_fit(std::string_view bytes, const std::string& name) {
  const saved::Sections sections = saved::unseal(bytes, name);
  try {
    return read_fit(sections);
  } catch (const Error& error) {
    throw Error(Status::file,
                fmt::format("{} is not a valid saved fit, though its checksum is right: {}", name,
                            error.what()));
  }
}

Fit load_fit_file(const std::string& path) {
  return load_fit(read_file(path, kMaxSavedBytes), path);
}

}  // namespace tenon
