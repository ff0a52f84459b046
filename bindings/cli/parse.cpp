#include <tenon.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>

#include "command.hpp"
#include "failure.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.use == Option::Use::flag) return app.add_flag(option.name)->disable_flag_override();
  CLI::Option* declared = app.add_option(option.name)->option_text(option.value);
  if (option.use == Option::Use::several) declared->expected(1, -1)->allow_extra_args();
  if (option.use != Option::Use::once) declared->take_all();
  return declared->required(option.name[0] != '-');
}

void declare(CLI::App& app, const Options& options) {
  for (const Option& option : options) declare(app, option)->description(option.help);
  for (const Option& option : options) {
    if (option.needs != nullptr) app.get_option(option.name)->needs(option.needs);
  }
}

Arguments collect(const CLI::App& app, const Command& command) {
  Arguments arguments;
  for (const Option& option : command.options()) {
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
  // Declaring every command would take a noticeable part of a small fit's time.
  const auto named = std::find_if(commands.begin(), commands.end(), [&](const Command& command) {
    return argc > 1 && std::string_view(argv[1]) == command.name;
  });
  std::string names;
  if (named != commands.end()) {
    declare(*app.add_subcommand(named->name, named->help), named->options());
  } else {
    for (const Command& command : commands) {
      app.add_subcommand(command.name, command.help);
      names += std::string(names.empty() ? "" : ", ") + command.name;
    }
    if (argc > 1 && argv[1][0] != '-') {
      throw Failure(kBadInput,
                    "there is no command \"" + std::string(argv[1]) + "\"; there are " + names);
    }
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

  if (named != commands.end()) {
    return Invocation{*named, collect(*app.get_subcommand(named->name), *named)};
  }
  throw Failure(kBadInput, "give one of the commands " + names + "; --help describes them");
}

}  // namespace cli
