#include <tenon.h>

#include <CLI/CLI.hpp>

#include "command.hpp"
#include "failure.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  if (option.use == Option::Use::flag) {
    app.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = app.add_option(option.name)->description(option.help);
  declared->option_text(option.value)->required(option.use == Option::Use::required);
  if (option.use == Option::Use::repeated) declared->take_all();
}

Arguments collect(const CLI::App& app, const Command& command) {
  Arguments arguments;
  for (const Option& option : command.options) {
    const CLI::Option* given = app.get_option(option.name);
    if (!given->empty()) arguments.set(option.name, given->results());
  }
  return arguments;
}

}  // namespace

std::optional<Invocation> parse(const std::vector<Command>& commands, int argc, char** argv) {
  CLI::App app("Bayesian longitudinal, survival, joint and basket-trial models by INLA and MCMC",
               "tenon");
  app.set_version_flag("--version", std::string("tenon ") + tenon_version());
  app.require_subcommand(0, 1);
  std::string names;
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.help);
    for (const Option& option : command.options) declare(*subcommand, option);
    names += std::string(names.empty() ? "" : ", ") + command.name;
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print_result(app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    print_result(std::string(version.what()) + "\n");
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Failure(kBadInput, std::string(error.what()) + "; --help lists what is accepted");
  }

  for (const Command& command : commands) {
    const CLI::App* subcommand = app.get_subcommand(command.name);
    if (subcommand->parsed()) return Invocation{&command, collect(*subcommand, command)};
  }
  throw Failure(kBadInput, "give one of the commands " + names + "; --help describes them");
}

}  // namespace cli
