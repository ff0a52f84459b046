// The numbers by which an outcome's data are held against their replicates.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tenon {

class Model;
struct OutcomeDraw;

struct Discrepancies {
  // Measures are, in order: the named statistics; a curve (the distribution function of responses,
  // or the cumulative hazard) at some points; and the mean response around some times.
  std::vector<std::string> statistics;
  std::vector<double> curve_points;
  std::vector<double> trend_times;
  std::function<std::vector<double>(const OutcomeDraw&)> of;  // safe to call from many threads
};

// Where a row's event is put in its interval. Rows spread evenly: middles would heap up, and show
// only that the replicates' inspections are not quite the data's.
double spread_between(double low, double high, int32_t row);

// The outcome's own data, in the form of a draw.
OutcomeDraw observed_outcome(const Model& model, int outcome);

// Their points are chosen to suit the observed data.
Discrepancies choose_discrepancies(const Model& model, int outcome, const OutcomeDraw& observed);

}  // namespace tenon
