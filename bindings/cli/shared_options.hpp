// The options that several commands take.
#pragma once

#include "command.hpp"

namespace cli {

using Use = Option::Use;
using Reader = Option::Reader;

inline constexpr Option kModel{"MODEL", "(required)", "The model file (TOML)"};
inline constexpr Option kFit{"FIT", "(required)", "A saved fit, or a model file to fit first"};
inline constexpr Option kMethod{"--method", "inla|mcmc", "The engine that fits a model file (inla)",
                                Use::once,  "method",    nullptr,
                                Reader::fit};
inline constexpr Option kSeed{"--seed", "N", "Seed of the random numbers (1)", Use::once, "seed"};
inline constexpr Option kQuantity{
    "--quantity", "EXPR", "Also report this function of the parameters", Use::repeated, "quantity"};
inline constexpr Option kQuantiles{"--quantiles", "P,P,...",
                                   "Quantiles to report (0.025,0.5,0.975)", Use::once, "quantiles"};
inline constexpr Option kKeepEffects{"--keep-effects",
                                     "",
                                     "Save the draws of subjects' effects too",
                                     Use::flag,
                                     "keep_effects",
                                     "--keep-data",
                                     Reader::fit};
inline constexpr Option kDrawsCsv{"--draws-csv", "FILE", "Write the posterior draws to this file"};

// How either engine runs.
Options engine_options();
// The goals that MCMC samples until.
Options precision_options();
Options saving_options();
// The names of another program's parameters.
Options renaming_options();
// What every command takes: what to print and write, and on how many threads.
Options output_options();

}  // namespace cli
