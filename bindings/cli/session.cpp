#include "session.hpp"

#include <array>

#include "failure.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using Use = Option::Use;

struct OutputFile {
  const char* option;
  const char* part;
  const char* format;
};
constexpr std::array kOutputFiles = {OutputFile{"--draws-csv", "draws", "csv"}};

void write_file(const tenon_report* report, const OutputFile& file, const char* path) {
  const Uninterrupted until_written;
  try {
    call(tenon_report_write, report, file.part, file.format, path);
  } catch (const Failure& failure) {
    throw Failure(kFailed, failure.what());  // the path was accepted, so the input is not at fault
  }
}

}  // namespace

std::vector<Option> model_options() {
  return {
      {"MODEL", "(required)", "The model file (TOML)", Use::required},
      {"--quantity", "EXPR", "Also report this function of the parameters", Use::repeated,
       "quantity"},
      {"--show", "PART", "Also print this part; 'contents' lists them", Use::repeated, "show"},
      {"--json", "", "Print JSON instead of tables", Use::flag},
  };
}

std::vector<Option> fitting_options() {
  std::vector<Option> options = {
      {"--chains", "N", "MCMC chains (4)", Use::once, "chains"},
      {"--draws", "N", "Draws per chain after warm-up (1000)", Use::once, "draws"},
      {"--warmup", "N", "Warm-up iterations per chain", Use::once, "warmup"},
      {"--seed", "N", "Seed of the random numbers (1)", Use::once, "seed"},
      {"--target-accept", "P", "Acceptance rate that MCMC tunes its step for", Use::once,
       "target_accept"},
      {"--max-depth", "N", "Most doublings of an MCMC trajectory", Use::once, "max_depth"},
      {"--inla-tolerance", "X", "Error that INLA aims for, in posterior sds", Use::once,
       "inla_tolerance"},
      {"--threads", "N", "Threads (one per processor); never changes a result", Use::once,
       "threads"},
      {"--quantiles", "P,P,...", "Quantiles to report (0.025,0.5,0.975)", Use::once, "quantiles"},
      {"--draws-csv", "FILE", "Write the posterior draws to this file"},
  };
  const std::vector<Option> common = model_options();
  options.insert(options.end(), common.begin(), common.end());
  return options;
}

Session::Session(Invocation invocation)
    : arguments_(std::move(invocation.arguments)),
      options_(make<tenon_options>(tenon_options_new)) {
  for (const Option& option : invocation.command->options) {
    if (option.key == nullptr || !arguments_.has(option.name)) continue;
    for (const std::string& value : arguments_.all(option.name)) set(option.key, value.c_str());
  }
  if (!arguments_.has("--json")) set("hide", "warnings");  // standard error has them
  call(tenon_options_set_progress, options_.get(), show_progress, nullptr);
}

void Session::set(const char* key, const char* value) {
  call(tenon_options_set, options_.get(), key, value);
}

Owned<tenon_model> Session::read_model() const {
  auto model = make<tenon_model>(tenon_model_read, arguments_.one("MODEL"), nullptr, 0);
  for (const OutputFile& file : kOutputFiles) {
    if (!arguments_.has(file.option)) continue;
    call(tenon_model_check_output, model.get(), arguments_.one(file.option));
  }
  return model;
}

Owned<tenon_fit> Session::fit(const tenon_model* model) const {
  return make<tenon_fit>(tenon_fit_new, model, options());
}

void Session::deliver(const tenon_report* report) const {
  for (const OutputFile& file : kOutputFiles) {
    if (arguments_.has(file.option)) write_file(report, file, arguments_.one(file.option));
  }
  const char* text = nullptr;
  call(tenon_report_render, report, nullptr, arguments_.has("--json") ? "json" : "text", &text);
  for (const std::string& warning : text_column(report, "warnings", "warning")) {
    print_message("warning", warning);
  }
  print_result(text);
}

}  // namespace cli
