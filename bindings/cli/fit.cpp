// tenon fit MODEL
#include "session.hpp"

namespace cli {
namespace {

void run(Session& session) {
  const auto fit = session.fit(session.read_model().get());
  session.deliver(make<tenon_report>(tenon_fit_report, fit.get(), session.options()).get());
}

}  // namespace

Command fit_command() {
  std::vector<Option> options = fitting_options();
  options.insert(options.begin(),
                 {"--method", "inla|mcmc", "The engine (inla)", Option::Use::once, "method"});
  return {"fit", "Fit a model and summarise its posterior", options, run};
}

}  // namespace cli
