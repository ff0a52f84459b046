// tenon compare, diagnose, seeds, sensitivity, ppc and choose.
#include "failure.hpp"
#include "session.hpp"
#include "shared_options.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

Options compare_options() {
  return join(
      {{{"MODEL", "(required)", "The model file; with --against, also a saved fit or a CSV file"},
        {"--against", "FILE...", "Compare with this saved fit, or these draws or summaries (CSV)",
         Use::several},
        {"--method", "inla|mcmc", "With --against, the engine; otherwise both run", Use::once,
         "method", nullptr, Reader::fit},
        {"--thresholds", "X,X,...", "Compare the probabilities of exceeding these (0)", Use::once,
         "thresholds"},
        {"--tolerance", "LIMITS",
         "Exit with 1 unless within these, as in 0.1 or scaled=0.1,cdf=0.05", Use::once,
         "tolerance"},
        {"--stability", "", "Fit again at finer settings, to see which differences persist",
         Use::flag, "stability"}},
       renaming_options(),
       engine_options(),
       precision_options(),
       {kQuantity, kQuantiles},
       saving_options(),
       {kKeepEffects},
       output_options()});
}

struct Sides {
  Owned<tenon_fit> fit;
  Owned<tenon_fit> reference;
};

Sides fit_both(Session& session) {
  const char* path = session.arguments().one("MODEL");
  if (source_of(path, Source::model) != Source::model) {
    throw Failure(kBadInput,
                  std::string(path) +
                      " is not a model file, so name what to compare it with by --against FILE");
  }
  if (session.arguments().has("--method")) {
    print_message("warning", "--method did nothing, as both engines run without --against");
  }
  const auto model = session.read_model(path);
  Sides sides;
  session.set("method", "inla");
  sides.fit = session.fit(model.get());
  session.set("method", "mcmc");
  sides.reference = session.fit(model.get());
  session.save(sides.reference.get());
  return sides;
}

// The reference comes first, so that a fault in its files costs no fit.
Sides open_both(Session& session) {
  Sides sides;
  sides.reference = session.open_fit("--against", Source::elsewhere);
  sides.fit = session.open_fit("MODEL", Source::model);
  return sides;
}

void compare(Session& session) {
  const bool against = session.arguments().has("--against");
  const Sides sides = against ? open_both(session) : fit_both(session);
  const auto comparison = make<tenon_comparison>(tenon_comparison_new, sides.fit.get(),
                                                 sides.reference.get(), session.options());
  if (against) session.save(sides.fit.get());
  const auto report = session.report(tenon_comparison_report, comparison.get());
  session.deliver(report);

  const std::string verdict = text_column(report.get(), "run", "verdict").front();
  if (verdict == "exceeded") throw Failure(kFailed, "the fits differ by more than the tolerance");
  if (verdict == "inconclusive") {
    throw Failure(kFailed, "the comparison cannot show that the fits are within the tolerance");
  }
}

void run_check(const Session& session, const Owned<tenon_fit>& fit, const char* check) {
  session.deliver(session.report(tenon_fit_check, fit.get(), check));
}

Options diagnose_options() {
  return join(
      {{{"FILE", "(required)", "CSV files of draws, ours or CmdStan's; or a fit", Use::several},
        kQuantity,
        kQuantiles},
       renaming_options(),
       output_options()});
}

void diagnose(Session& session) {
  session.set("method", "mcmc");
  run_check(session, session.open_fit("FILE", Source::elsewhere), "chains");
}

Options seeds_options() {
  return join({{kFit, {"--seeds", "N", "How many, counting from --seed (5)", Use::once, "seeds"}},
               engine_options(),
               {kQuantity},
               output_options()});
}

void seeds(Session& session) {
  session.used(Reader::fit);  // --seed counts for a saved fit too
  session.set("method", "mcmc");
  run_check(session, session.open_fit("FIT"), "seeds");
}

Options sensitivity_options() {
  return join({{kFit,
                {"--prior", "KEY=PRIOR;...", "One alternative, as in 'tau = half_normal(2)'",
                 Use::repeated, "prior"},
                kMethod},
               engine_options(),
               {kQuantity, kQuantiles},
               output_options()});
}

void sensitivity(Session& session) { run_check(session, session.open_fit("FIT"), "priors"); }

Options ppc_options() {
  return join({{kFit,
                {"--replicates", "N", "Data sets to draw (200)", Use::once, "replicates"},
                kMethod,
                kSeed},
               output_options()});
}

void ppc(Session& session) { run_check(session, session.open_fit("FIT"), "predictive"); }

Options choose_options() {
  return join({{{"FIT", "(required)", "Model files, or fits saved with --keep-data", Use::several},
                kMethod},
               engine_options(),
               output_options()});
}

void choose(Session& session) {
  const std::span<const std::string> paths = session.arguments().all("FIT");
  std::vector<Owned<tenon_fit>> fits;
  for (const std::string& path : paths) fits.push_back(session.open_fit({&path, 1}, Source::saved));
  session.deliver(session.report(tenon_fit_rank, pointers(fits).data(), pointers(paths).data(),
                                 std::ssize(fits)));
}

}  // namespace

std::vector<Command> checking_commands() {
  return {
      {"compare", "Fit a model by INLA and by MCMC, and compare the two", compare_options, compare},
      {"diagnose", "Diagnose chains of draws", diagnose_options, diagnose},
      {"seeds", "Repeat MCMC from several seeds, and show the spread", seeds_options, seeds},
      {"sensitivity", "Fit again under other priors, and show the shifts", sensitivity_options,
       sensitivity},
      {"ppc", "Hold the data against data drawn from the posterior", ppc_options, ppc},
      {"choose", "Rank models of the same data by their criteria", choose_options, choose},
  };
}

}  // namespace cli
