// The reports of models, fits and comparisons.
#include <fmt/core.h>

#include <numeric>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "numeric/wording.hpp"
#include "report/choice_reports.hpp"
#include "report/reports.hpp"

namespace tenon::api {
namespace {

// Gives the caller the report that `make` makes of one handle and the options.
template <typename Handle, typename Make>
tenon_status report_on(const Handle* handle, const char* argument, const tenon_options* options,
                       tenon_report** report, tenon_error** error, Make make) {
  return create(report, error, [&] {
    const InputFiles& inputs = required(handle, argument).inputs;
    return tenon_report{make(options_for(options, inputs)), inputs};
  });
}

// The fit's own settings, from its seed onward.
Report check_seeds(const Fit& fit, const tenon_options& options) {
  if (!fit.model) {
    refuse("sampling again needs the data, which this fit does not hold; save it with keep_data");
  }
  std::vector<uint64_t> seeds(options.seeds);
  std::iota(seeds.begin(), seeds.end(), options.seed.value_or(fit.options.seed));
  FitOptions settings = fit.options;
  settings.threads = options.fit.threads;
  return seeds_report(fit.model, settings, seeds, options.report, options.progress);
}

Report run_check(const std::shared_ptr<const Fit>& fit, std::string_view check,
                 const tenon_options& options) {
  if (check == "chains") return diagnosis_report(fit, options.report);
  if (check == "seeds") return check_seeds(*fit, options);
  if (check == "priors") {
    return sensitivity_report(fit, options.priors, options.report, options.progress);
  }
  if (check == "predictive") {
    return predictive_check_report(*fit, options.replication, options.report, options.progress);
  }
  refuse(fmt::format("the check must be chains, seeds, priors or predictive, not {}",
                     in_quotes(check)));
}

}  // namespace
}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_model_report(const tenon_model* model, const tenon_options* options,
                                tenon_report** report, tenon_error** error) {
  return report_on(model, "model", options, report, error, [&](const tenon_options& given) {
    return model_report(*model->model, given.report);
  });
}

tenon_status tenon_fit_report(const tenon_fit* fit, const tenon_options* options,
                              tenon_report** report, tenon_error** error) {
  return report_on(fit, "fit", options, report, error,
                   [&](const tenon_options& given) { return fit_report(fit->fit, given.report); });
}

tenon_status tenon_fit_check(const tenon_fit* fit, const char* check, const tenon_options* options,
                             tenon_report** report, tenon_error** error) {
  return report_on(fit, "fit", options, report, error, [&](const tenon_options& given) {
    return run_check(fit->fit, required_text(check, "check"), given);
  });
}

tenon_status tenon_fit_rank(const tenon_fit* const* fits, const char* const* names, int64_t count,
                            const tenon_options* options, tenon_report** report,
                            tenon_error** error) {
  return create(report, error, [&] {
    required_array(names, count, "names");
    std::vector<NamedFit> named;
    InputFiles inputs;
    for (const tenon_fit* fit : required_array(fits, count, "fits")) {
      add_inputs(inputs, required(fit, "an element of fits").inputs);
      named.push_back({required_text(names[named.size()], "an element of names"), fit->fit});
    }
    const tenon_options& given = options_for(options, inputs);
    return tenon_report{choice_report(named, given.fit.threads, given.report, given.progress),
                        inputs};
  });
}

tenon_status tenon_comparison_report(const tenon_comparison* comparison,
                                     const tenon_options* options, tenon_report** report,
                                     tenon_error** error) {
  return report_on(comparison, "comparison", options, report, error,
                   [&](const tenon_options& given) {
                     return comparison_report(comparison->comparison, given.report);
                   });
}
