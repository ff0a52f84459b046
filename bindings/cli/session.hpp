// The steps that subcommands share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "library.hpp"
#include "paths.hpp"

namespace cli {

class Session {
 public:
  explicit Session(Invocation invocation);

  const Arguments& arguments() const { return arguments_; }
  const tenon_options* options() const { return options_.get(); }
  void set(const char* key, const char* value);

  // The options of this reader have had their effect; deliver() warns of any others.
  void used(Option::Reader reader);

  Owned<tenon_model> read_model(const char* path) const;
  Owned<tenon_fit> fit(const tenon_model* model);
  // Loads, imports or makes the fit that the paths stand for; as `usual` says, if they do not tell.
  Owned<tenon_fit> open_fit(std::span<const std::string> paths, Source usual);
  Owned<tenon_fit> open_fit(const char* option, Source usual = Source::saved) {
    return open_fit(arguments_.all(option), usual);
  }
  // If --save asks for it.
  void save(const tenon_fit* fit) const;

  // Calls a function of tenon.h whose last arguments are options and a new report.
  template <typename Function, typename... Inputs>
  Owned<tenon_report> report(Function function, Inputs... inputs) const {
    return make<tenon_report>(function, inputs..., options());
  }
  // Writes the files asked for, the report to standard output and its warnings to standard error.
  void deliver(const Owned<tenon_report>& report) const;

 private:
  struct Output {
    std::string part;  // empty for the whole report
    const char* format;
    std::string path;
  };

  void plan_outputs();
  void plan_part(const std::string& part, std::string_view format);

  Arguments arguments_;
  Owned<tenon_options> options_;
  std::vector<Output> outputs_;
  Options unused_;  // of those that were given
  bool samples_ = false;
};

}  // namespace cli
