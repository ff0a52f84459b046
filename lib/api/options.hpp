// What a tenon_options holds: the settings of every call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/output_file.hpp"
#include "compare/comparison.hpp"
#include "numeric/progress.hpp"
#include "posterior/fit_options.hpp"
#include "posterior/saved_fit.hpp"
#include "predict/settings.hpp"
#include "report/choice_reports.hpp"
#include "report/report.hpp"
#include "tenon.h"

struct tenon_options {
  tenon::FitOptions fit{};
  tenon::ReportOptions report{};
  tenon::CompareOptions comparison{};
  tenon::SaveOptions saving{};
  tenon::PredictionSettings prediction{};
  tenon::ReplicationOptions replication{};
  tenon::Progress progress{};

  std::vector<std::string> outputs{};
  std::vector<std::string> renamings{};
  std::vector<std::string> priors{};
  int seeds = 5;
  bool from_prior = false;

  // Where these are not set, the call decides.
  std::optional<bool> population{};
  std::optional<int> draws{};
  std::optional<int> trials{};
  std::optional<uint64_t> seed{};
};

namespace tenon::api {

// The options of a call that has read these files: the defaults, for NULL. Refuses the outputs that
// could not be written afterwards.
const tenon_options& options_for(const tenon_options* options, const InputFiles& inputs);

}  // namespace tenon::api
