// The steps that subcommands share.
#pragma once

#include <vector>

#include "command.hpp"
#include "library.hpp"

namespace cli {

// MODEL, and what shapes the printed report.
std::vector<Option> model_options();
// Those, and the settings and outputs of a fit.
std::vector<Option> fitting_options();

class Session {
 public:
  explicit Session(Invocation invocation);

  const tenon_options* options() const { return options_.get(); }
  void set(const char* key, const char* value);

  // Reads MODEL, and refuses a bad output path before any time goes into fitting.
  Owned<tenon_model> read_model() const;
  Owned<tenon_fit> fit(const tenon_model* model) const;
  // Writes the files asked for, the report to standard output and its warnings to standard error.
  void deliver(const tenon_report* report) const;

 private:
  Arguments arguments_;
  Owned<tenon_options> options_;
};

}  // namespace cli
