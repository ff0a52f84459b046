// tenon check, fit, summary and extend.
#include "session.hpp"
#include "shared_options.hpp"

namespace cli {
namespace {

Options check_options() { return join({{kModel, kQuantity}, output_options()}); }

void check(Session& session) {
  const auto model = session.read_model(session.arguments().one("MODEL"));
  session.deliver(session.report(tenon_model_report, model.get()));
}

void summarise(const Session& session, const Owned<tenon_fit>& fit) {
  session.save(fit.get());
  session.deliver(session.report(tenon_fit_report, fit.get()));
}

Options fit_options() {
  return join({{kModel, kMethod},
               engine_options(),
               precision_options(),
               {kQuantity, kQuantiles},
               saving_options(),
               {kKeepEffects},
               output_options()});
}

void fit(Session& session) {
  summarise(session, session.fit(session.read_model(session.arguments().one("MODEL")).get()));
}

Options summary_options() {
  return join({{kFit, kMethod, kQuantity, kQuantiles, kDrawsCsv}, output_options()});
}

void summary(Session& session) { summarise(session, session.open_fit("FIT")); }

Options extend_options() {
  return join({{{"FIT", "(required)", "An MCMC fit, saved with --keep-data"},
                {"--draws", "N", "Further draws per chain (1000, or as the goals need)", Use::once,
                 "draws"}},
               precision_options(),
               {kQuantity, kQuantiles},
               saving_options(),
               output_options()});
}

void extend(Session& session) {
  session.used(Reader::mcmc);
  const auto fit =
      make<tenon_fit>(tenon_fit_read, session.arguments().one("FIT"), session.options());
  summarise(session, make<tenon_fit>(tenon_fit_extend, fit.get(), session.options()));
}

}  // namespace

std::vector<Command> fitting_commands() {
  return {
      {"check", "Show what was read and how, without fitting", check_options, check},
      {"fit", "Fit a model and summarise its posterior", fit_options, fit},
      {"summary", "Summarise a saved fit", summary_options, summary},
      {"extend", "Add draws to a saved MCMC fit", extend_options, extend},
  };
}

}  // namespace cli
