// tenon simulate and design.
#include <charconv>

#include "failure.hpp"
#include "session.hpp"
#include "shared_options.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

constexpr Option kFromFit{"--from-fit", "FIT", "Draw the true parameters from this fit"};

Owned<tenon_fit> source_fit(Session& session) {
  return session.arguments().has(kFromFit.name) ? session.open_fit(kFromFit.name) : nullptr;
}

Options simulate_options() {
  const Options own = {
      kModel,
      {"--out", "DIR", "Write the tables here (required)"},
      {"--study", "FILE", "Who is enrolled and what is true (the model's own subjects)"},
      kFromFit,
      {"--from-prior", "", "Draw them from the prior", Use::flag, "from_prior"},
      kSeed,
  };
  return join({own, output_options()});
}

void simulate(Session& session) {
  const Arguments& given = session.arguments();
  if (!given.has("--out")) throw Failure(kBadInput, "give the tables' directory by --out DIR");
  const auto simulator =
      make<tenon_simulator>(tenon_simulator_read, given.one("MODEL"), given.one("--study"), nullptr,
                            0, source_fit(session).get(), session.options());
  const Uninterrupted until_written;
  session.deliver(make<tenon_report>(tenon_simulator_run, simulator.get(), session.options(),
                                     given.one("--out")));
}

Options design_options() {
  const Options own = {
      {"DESIGN", "(required)", "The design file (TOML)"},
      {"--trials", "N", "Trials per scenario (the file's)", Use::once, "trials"},
      {"--seed", "N", "Seed of the random numbers (the file's)", Use::once, "seed"},
      kFromFit,
      {"--shard", "I/N", "Run only part I of N", Use::once, nullptr, "--out"},
      {"--out", "FILE", "Write that part's trials here", Use::once, nullptr, "--shard"},
      {"--merge", "FILE...", "Report on all the parts' files, without running", Use::several},
  };
  return join({own, output_options()});
}

struct Shard {
  int64_t index = 0;
  int64_t count = 0;
};

Shard parse_shard(std::string_view text) {
  const auto read = [](std::string_view digits, int64_t& value) {
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), value);
    return failure == std::errc() && end == digits.end();
  };
  Shard shard;
  const size_t slash = text.find('/');
  if (slash != std::string_view::npos && read(text.substr(0, slash), shard.index) &&
      read(text.substr(slash + 1), shard.count)) {
    return shard;
  }
  throw Failure(kBadInput, "--shard takes I/N, as in 3/8, not \"" + std::string(text) + '"');
}

void run_shard(const Session& session, const tenon_design* design) {
  const Arguments& given = session.arguments();
  for (const std::string option :
       {"--merge", "--show", "--hide", "--json", "--html", "--csv", "--svg"}) {
    if (!given.has(option)) continue;
    throw Failure(kBadInput, "a shard makes no report, so --shard does not go with " + option);
  }
  const Shard shard = parse_shard(given.one("--shard"));
  const Uninterrupted until_written;
  call(tenon_design_shard, design, shard.index, shard.count, session.options(), given.one("--out"));
}

void design(Session& session) {
  const Arguments& given = session.arguments();
  const auto design = make<tenon_design>(tenon_design_read, given.one("DESIGN"), nullptr, 0,
                                         source_fit(session).get(), session.options());
  if (given.has("--shard")) return run_shard(session, design.get());
  const std::vector<const char*> shards = pointers(given.all("--merge"));
  session.deliver(shards.empty() ? session.report(tenon_design_run, design.get())
                                 : session.report(tenon_design_merge, design.get(), shards.data(),
                                                  std::ssize(shards)));
}

}  // namespace

std::vector<Command> simulating_commands() {
  return {
      {"simulate", "Draw data from a model", simulate_options, simulate},
      {"design", "Simulate trials, for their error rates and power", design_options, design},
  };
}

}  // namespace cli
