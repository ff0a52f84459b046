#include "shared_options.hpp"

namespace cli {
namespace {

Options read_by(Reader reader, Options options) {
  for (Option& option : options) option.reader = reader;
  return options;
}

}  // namespace

Options join(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Options engine_options() {
  const Options of_mcmc = {
      {"--chains", "N", "MCMC chains (4)", Use::once, "chains"},
      {"--draws", "N", "Draws per chain after warm-up (1000)", Use::once, "draws"},
      {"--warmup", "N", "Warm-up iterations per chain", Use::once, "warmup"},
      {"--target-accept", "P", "Acceptance rate that MCMC tunes its step for", Use::once,
       "target_accept"},
      {"--max-depth", "N", "Most doublings of an MCMC trajectory", Use::once, "max_depth"},
  };
  const Option tolerance{"--inla-tolerance", "X", "Error that INLA aims for, in posterior sds",
                         Use::once, "inla_tolerance"};
  return join({read_by(Reader::mcmc, of_mcmc), read_by(Reader::inla, {tolerance}),
               read_by(Reader::fit, {kSeed})});
}

Options precision_options() {
  const Options goals = {
      {"--until-ess", "N", "Sample on until every ESS is at least this", Use::once, "until_ess"},
      {"--until-mcse", "X", "Sample on until every mean's MCSE is at most this", Use::once,
       "until_mcse"},
      {"--until-quantity", "EXPR", "Hold only this quantity to those goals", Use::repeated,
       "until_quantity"},
  };
  const Option cap{"--max-draws", "N", "Give them up at this many draws per chain (100000)",
                   Use::once, "max_draws"};
  return join({read_by(Reader::mcmc, goals), read_by(Reader::goal, {cap})});
}

Options saving_options() {
  return {
      kDrawsCsv,
      {"--save", "FILE", "Save the fit, without its data"},
      {"--keep-data", "", "Save the data with it", Use::flag, "keep_data", "--save"},
  };
}

Options renaming_options() {
  const Options options = {
      {"--rename", "THEIRS=OURS", "Match another program's parameter with one of ours",
       Use::repeated, "rename"},
      {"--names", "FILE", "A file of such lines"},
  };
  return read_by(Reader::import, options);
}

Options output_options() {
  return {
      {"--show", "PART", "Also show this part; 'contents' lists them", Use::repeated, "show"},
      {"--hide", "PART", "Leave this part out", Use::repeated, "hide"},
      {"--json", "", "Print JSON instead of tables", Use::flag},
      {"--html", "FILE", "Write a page with the tables and figures"},
      {"--csv", "PART=FILE", "Write one table", Use::repeated},
      {"--svg", "PART=FILE", "Write one figure", Use::repeated},
      {"--threads", "N", "Threads (one per processor); never changes a result", Use::once,
       "threads"},
  };
}

}  // namespace cli
