// The tenon program: a client of tenon.h like any other.
#include <exception>

#include "command.hpp"
#include "failure.hpp"
#include "session.hpp"
#include "terminal.hpp"

int main(int argc, char** argv) {
  using namespace cli;
  handle_signals();
  try {
    std::vector<Command> commands;
    for (const auto& group :
         {fitting_commands(), checking_commands(), predicting_commands(), simulating_commands()}) {
      commands.insert(commands.end(), group.begin(), group.end());
    }
    if (const std::optional<Invocation> invocation = parse(commands, argc, argv)) {
      Session session(*invocation);
      invocation->command.run(session);
    }
    return 0;
  } catch (const Failure& failure) {
    print_message("error", failure.what());
    return failure.exit_status();
  } catch (const std::exception& failure) {
    print_message("error", failure.what());
    return kFailed;
  }
}
