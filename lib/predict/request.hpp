// From settings to what every kind of prediction needs: checks, tables and times.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/data/new_data.hpp"
#include "predict/curves.hpp"

namespace tenon {

// An invalid_argument error unless it holds.
void require_setting(bool holds, const std::string& message);
// Those that every kind shares. Returns the fit's structure.
const Structure& check_settings(const Fit& fit, const PredictionSettings& settings);
// Refuses the settings of populations, and a model whose subjects cannot be told apart.
void check_for_subjects(const Structure& structure, const PredictionSettings& settings);

// The given tables, or else those that were fitted. An outcome that was given none takes its
// covariates from another's; if `all_events`, an event outcome takes its responses too.
NewDataRequest request_tables(const Fit& fit, const PredictionSettings& settings,
                              bool all_events = false);

double horizon_of(const Structure& structure, const PredictionSettings& settings);
// One of the kDefaultTimes.
double default_time(double from, double horizon, int place);
// A curve's times, in order, where its grid starts at `from`.
std::vector<double> times_of(const Curve& curve, const PredictionSettings& settings, double from,
                             double horizon);
bool is_timed(const Curve& curve, const Coverage& coverage);
std::string quantity_of(const Spec& spec, const Curve& curve, const PredictionSettings& settings);

// One for each trajectory that is not plainly of its column, as those of log(bili) and of labels
// are.
void note_scales(const Structure& structure, const PredictionSettings& settings,
                 std::vector<std::string>& notes);
// One for each longitudinal outcome of which no subject has a measurement.
void tell_of_absent_measurements(const Spec& spec, const Dataset& dataset,
                                 std::vector<std::string>& remarks);
// Of those that changed none of these curves.
void warn_of_idle_settings(std::span<const PredictedCurve> curves,
                           const PredictionSettings& settings, std::vector<std::string>& warnings);
// One for each outcome that is predicted past the last time that it was fitted to.
void warn_of_extrapolation(const Structure& structure, std::span<const Curve> curves,
                           double horizon, std::vector<std::string>& warnings);

}  // namespace tenon
