#include "compare/elsewhere.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "compare/assignments.hpp"
#include "compare/elsewhere/readers.hpp"
#include "compare/elsewhere/stan.hpp"
#include "numeric/wording.hpp"
#include "spec/parameter_name.hpp"

namespace tenon {
namespace {

// beta.1 and beta[1] are one name.
std::vector<std::string> key_of(std::string_view name) {
  return ParameterName::split(with_brackets(name)).components;
}

void rename_parameters(std::span<const std::string> renamings, Fit& fit) {
  if (renamings.empty()) return;
  std::vector<std::string> theirs;
  std::map<std::vector<std::string>, size_t> places;
  for (const Parameter& parameter : fit.parameters) {
    places.emplace(key_of(parameter.name), theirs.size());
    theirs.push_back(parameter.name);
  }
  std::set<size_t> renamed;
  for (const std::string& text : renamings) {
    for (const Assignment& pair : read_assignments(text, "THEIRS = OURS")) {
      const auto place = places.find(key_of(pair.left));
      if (place == places.end()) {
        throw Error(Status::invalid_argument,
                    fmt::format("{} has no parameter {} to rename.{}", fit.elsewhere.files.front(),
                                in_quotes(pair.left), did_you_mean(pair.left, theirs)));
      }
      if (!renamed.insert(place->second).second) {
        throw Error(Status::invalid_argument, in_quotes(pair.left) + " is renamed twice.");
      }
      fit.parameters[place->second].name = pair.right;
      fit.notes.push_back(fmt::format("Read {} as {}.", theirs[place->second], pair.right));
    }
  }
}

void require_distinct_names(const Fit& fit) {
  std::set<std::string_view> names;
  for (const Parameter& parameter : fit.parameters) {
    if (names.insert(parameter.name).second) continue;
    throw Error(Status::invalid_data,
                fmt::format("{}: two parameters have the name {}.", fit.elsewhere.files.front(),
                            in_quotes(parameter.name)));
  }
}

}  // namespace

Fit read_elsewhere(std::span<const Table> tables, std::span<const std::string> renamings) {
  if (tables.empty()) throw Error(Status::invalid_argument, "there is no table of draws to read");
  Fit fit;
  fit.options.method = Method::mcmc;
  std::vector<NumberTable> read;
  for (const Table& table : tables) {
    fit.elsewhere.files.push_back(table.name());
    if (holds_summaries(read.emplace_back(table)) && tables.size() > 1) {
      throw read.back().error("it holds summaries, which cannot be pooled with other files.");
    }
  }
  if (holds_summaries(read.front())) {
    read_summaries(read.front(), fit);
  } else {
    read_draws(read, fit);
  }
  rename_parameters(renamings, fit);
  require_distinct_names(fit);
  return fit;
}

}  // namespace tenon
