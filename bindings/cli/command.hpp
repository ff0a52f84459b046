// A subcommand, described as data so that only the parser's own file needs CLI11.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct Option {
  enum class Use {
    flag,      // takes no value
    once,      // "--draws-csv FILE"
    repeated,  // "--quantity EXPR", any number of times
    required,  // a positional argument
  };
  const char* name;
  const char* value;  // as the help shows it
  const char* help;
  Use use = Use::once;
  const char* key = nullptr;  // the library's option that receives the values, if any
};

// The values that the user gave, by option name.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) {
    values_[name] = std::move(values);
  }
  bool has(const std::string& name) const { return values_.contains(name); }
  const std::vector<std::string>& all(const std::string& name) const { return values_.at(name); }
  const char* one(const std::string& name) const { return all(name).front().c_str(); }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

class Session;

struct Command {
  const char* name;
  const char* help;
  std::vector<Option> options;
  void (*run)(Session& session);
};

Command fit_command();
Command compare_command();
Command check_command();

struct Invocation {
  const Command* command;
  Arguments arguments;
};

// Returns nothing if it has answered --help or --version itself.
std::optional<Invocation> parse(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace cli
