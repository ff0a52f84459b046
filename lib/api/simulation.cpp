// Simulated data and simulated trials.
#include <fmt/core.h>

#include <filesystem>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "numeric/random.hpp"
#include "numeric/text_file.hpp"
#include "report/simulation_reports.hpp"
#include "simulate/data_table.hpp"
#include "simulate/design/trials.hpp"

struct tenon_simulator {
  tenon::Simulator simulator;
  tenon::api::InputFiles inputs;
};

struct tenon_design {
  std::shared_ptr<const tenon::TrialPlan> plan;
  tenon::api::InputFiles inputs;
};

namespace tenon::api {
namespace {

namespace fs = std::filesystem;

// What a simulator or a design is given beside its own files.
struct Givens {
  Givens(const tenon_table* const* handles, int64_t count, const tenon_fit* source)
      : tables(model_tables(handles, count, inputs)) {
    if (source == nullptr) return;
    fit = source->fit;
    add_inputs(inputs, source->inputs);
  }

  const char* file(const char* path, const char* argument) {
    add_input(inputs, required_text(path, argument));
    return path;
  }

  // A model's data are never written over, even by a study that does not read them.
  void add_data(const Spec& spec, const Study& study) {
    if (!tables.empty()) return;
    add_data_files(inputs, spec);
    if (study.covariate_table.empty()) return;
    add_input(inputs, fs::path(study.directory) / study.covariate_table);
  }

  InputFiles inputs;
  std::vector<Table> tables;
  std::shared_ptr<const Fit> fit;
};

tenon_simulator make_simulator(const Spec& spec, Study study, Givens& givens,
                               const tenon_options* options) {
  givens.add_data(spec, study);
  if (options_for(options, givens.inputs).from_prior) {
    if (givens.fit) refuse("the true parameters come from the prior or from a fit, not from both");
    study.truth.source = TruthSource::prior;
  }
  return {Simulator(spec, std::move(study), givens.tables, givens.fit), givens.inputs};
}

// No file is written unless all of them may be.
void write_tables(const tenon_simulator& handle, const Observed& observed,
                  const std::string& directory) {
  make_directory(directory);
  std::vector<std::string> paths;
  for (const Frame& table : observed.tables) {
    paths.push_back(directory / fs::path(table.origin.table).filename());
  }
  check_outputs(paths, handle.inputs);
  const bool marked = !handle.simulator.structure().spec.encoding.empty();
  for (size_t t = 0; t < paths.size(); ++t) {
    write_output(paths[t], to_csv(observed.tables[t], marked));
  }
}

tenon_design make_design(TrialDesign design, Givens& givens, const tenon_options* options) {
  for (const std::string& path : design.model_files) add_input(givens.inputs, path);
  givens.add_data(design.model, design.study);
  const tenon_options& given = options_for(options, givens.inputs);
  design.trials = given.trials.value_or(design.trials);
  design.seed = given.seed.value_or(design.seed);
  return {std::make_shared<const TrialPlan>(std::move(design), givens.tables, givens.fit),
          givens.inputs};
}

Shard checked_shard(int64_t index, int64_t count) {
  if (index < 1 || index > count || count > kMaxTrials) {
    refuse(fmt::format("there is no shard {} of {}: shards count from 1, and there are at most {}",
                       index, count, kMaxTrials));
  }
  return {static_cast<int>(index), static_cast<int>(count)};
}

}  // namespace
}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_simulator_read(const char* model, const char* study,
                                  const tenon_table* const* tables, int64_t count,
                                  const tenon_fit* fit, const tenon_options* options,
                                  tenon_simulator** simulator, tenon_error** error) {
  return create(simulator, error, [&] {
    Givens givens(tables, count, fit);
    const Spec spec = Spec::from_file(givens.file(model, "model"));
    Study read = study != nullptr ? Study::from_file(givens.file(study, "study")) : Study();
    return make_simulator(spec, std::move(read), givens, options);
  });
}

tenon_status tenon_simulator_parse(const char* model, const char* study,
                                   const tenon_table* const* tables, int64_t count,
                                   const tenon_fit* fit, const tenon_options* options,
                                   tenon_simulator** simulator, tenon_error** error) {
  return create(simulator, error, [&] {
    Givens givens(tables, count, fit);
    const Spec spec = Spec::from_text(required_text(model, "model"));
    Study read = study != nullptr ? Study::from_text(study) : Study();
    return make_simulator(spec, std::move(read), givens, options);
  });
}

tenon_status tenon_simulator_run(const tenon_simulator* simulator, const tenon_options* options,
                                 const char* directory, tenon_report** report,
                                 tenon_error** error) {
  return create(report, error, [&] {
    const tenon_simulator& handle = required(simulator, "simulator");
    const tenon_options& given = options_for(options, handle.inputs);
    Random random(given.fit.seed, 0);
    const Simulation drawn = handle.simulator.simulate(random);
    const Observed observed = handle.simulator.observe(drawn);
    Report made =
        simulation_report(handle.simulator, drawn.truth, observed, given.fit.seed, given.report);
    if (directory != nullptr) write_tables(handle, observed, directory);
    return tenon_report{std::move(made), handle.inputs};
  });
}

void tenon_simulator_free(tenon_simulator* simulator) { delete simulator; }

tenon_status tenon_design_read(const char* path, const tenon_table* const* tables, int64_t count,
                               const tenon_fit* fit, const tenon_options* options,
                               tenon_design** design, tenon_error** error) {
  return create(design, error, [&] {
    Givens givens(tables, count, fit);
    return make_design(TrialDesign::from_file(givens.file(path, "path")), givens, options);
  });
}

tenon_status tenon_design_parse(const char* text, const tenon_table* const* tables, int64_t count,
                                const tenon_fit* fit, const tenon_options* options,
                                tenon_design** design, tenon_error** error) {
  return create(design, error, [&] {
    Givens givens(tables, count, fit);
    return make_design(TrialDesign::from_text(required_text(text, "text")), givens, options);
  });
}

tenon_status tenon_design_run(const tenon_design* design, const tenon_options* options,
                              tenon_report** report, tenon_error** error) {
  return create(report, error, [&] {
    const tenon_design& handle = required(design, "design");
    const tenon_options& given = options_for(options, handle.inputs);
    TrialRecords records = run_trials(*handle.plan, Shard(), given.fit.threads, given.progress);
    return tenon_report{design_report(handle.plan, std::move(records), given.report),
                        handle.inputs};
  });
}

tenon_status tenon_design_shard(const tenon_design* design, int64_t shard, int64_t shards,
                                const tenon_options* options, const char* path,
                                tenon_error** error) {
  return guard(error, [&] {
    const TrialPlan& plan = *required(design, "design").plan;
    const tenon_options& given = options_for(options, design->inputs);
    const Shard part = checked_shard(shard, shards);
    check_output(required_text(path, "path"), design->inputs);
    const TrialRecords records = run_trials(plan, part, given.fit.threads, given.progress);
    write_output(path, encode_shard(plan, part, records));
  });
}

tenon_status tenon_design_merge(const tenon_design* design, const char* const* paths, int64_t count,
                                const tenon_options* options, tenon_report** report,
                                tenon_error** error) {
  return create(report, error, [&] {
    InputFiles inputs = required(design, "design").inputs;
    std::vector<ShardFile> files;
    for (const char* path : required_array(paths, count, "paths")) {
      add_input(inputs, required_text(path, "an element of paths"));
      files.push_back({path, read_file(path, kMaxFileBytes)});
    }
    const ReportOptions& shown = options_for(options, inputs).report;
    return tenon_report{design_report(design->plan, merge_shards(*design->plan, files), shown),
                        inputs};
  });
}

void tenon_design_free(tenon_design* design) { delete design; }
