// Tables and columns that several reports hold.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "posterior/summary.hpp"
#include "report/report.hpp"

namespace tenon {

// The columns `chain` and `draw`.
ResultTable numbered_draws(const Draws& draws);
// The column of names, and the rows' scales.
ResultTable named_rows(std::span<const Summary> rows);
// mean, sd and the quantiles.
void add_statistics(ResultTable& table, std::span<const Summary> rows,
                    std::span<const double> probabilities, const std::string& group = {});
// Those, then the mode or the chain diagnostics.
void add_summaries(ResultTable& table, const Fit& fit, std::span<const Summary> rows,
                   std::span<const double> probabilities, const std::string& group = {});

// The method, time and settings, as cells of one row.
void add_settings(ResultTable& table, const Fit& fit, const std::string& group = {});
void add_fingerprint(ResultTable& table, const Structure& structure);
// The same in a few words.
std::string describe(const Fit& fit);

// Those of the data, of the engine and of the chains.
std::vector<std::string> all_warnings(const Fit& fit, std::span<const Summary> rows);
// What is wrong with a fit is wrong with all that is made from it: its warnings, after those.
std::vector<std::string> with_fit_warnings(std::vector<std::string> warnings, const Fit& fit);
// Adds those of another fit's that are new, each after its label.
void add_new_warnings(const std::string& label, const std::vector<std::string>& more,
                      std::vector<std::string>& warnings);

Part priors_part(const Structure& structure);
Part notes_part(std::vector<std::string> notes);
Part warnings_part(std::vector<std::string> warnings);
Part draws_part(std::shared_ptr<const Fit> fit, std::vector<Quantity> quantities);

}  // namespace tenon
