// A subcommand, described as data so that only the parser's own file needs CLI11.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cli {

struct Option {
  enum class Use {
    flag,      // takes no value
    once,      // "--save FILE"
    repeated,  // "--quantity EXPR", any number of times
    several,   // "--merge FILE FILE..."
  };
  // What must happen for it to matter.
  enum class Reader { command, fit, inla, mcmc, goal, import };

  const char* name;   // without dashes, that of a positional argument, which is required
  const char* value;  // as the help shows it
  const char* help;
  Use use = Use::once;
  const char* key = nullptr;    // the library's option that receives the values, if any
  const char* needs = nullptr;  // another option, without which this one would do nothing
  Reader reader = Reader::command;
};

using Options = std::vector<Option>;

Options join(std::initializer_list<Options> groups);

// The values that the user gave, by option name.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) {
    values_[name] = std::move(values);
  }
  bool has(const std::string& name) const { return values_.contains(name); }
  std::span<const std::string> all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::span<const std::string>();
  }
  // Null if it was not given.
  const char* one(const std::string& name) const {
    return has(name) ? all(name).front().c_str() : nullptr;
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

class Session;

struct Command {
  const char* name;
  const char* help;
  Options (*options)();
  void (*run)(Session& session);
};

std::vector<Command> fitting_commands();
std::vector<Command> checking_commands();
std::vector<Command> predicting_commands();
std::vector<Command> simulating_commands();

struct Invocation {
  Command command;
  Arguments arguments;
};

// Returns nothing if it has answered --help or --version itself.
std::optional<Invocation> parse(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace cli
