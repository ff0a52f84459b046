// tenon compare MODEL
#include "session.hpp"

namespace cli {
namespace {

void run(Session& session) {
  const auto model = session.read_model();
  session.set("method", "inla");
  const auto inla = session.fit(model.get());
  session.set("method", "mcmc");
  const auto mcmc = session.fit(model.get());
  const auto comparison =
      make<tenon_comparison>(tenon_comparison_new, inla.get(), mcmc.get(), session.options());
  session.deliver(
      make<tenon_report>(tenon_comparison_report, comparison.get(), session.options()).get());
}

}  // namespace

Command compare_command() {
  std::vector<Option> options = fitting_options();
  options.push_back({"--method", "inla|mcmc", "Accepted as by fit, though both engines run",
                     Option::Use::once, "method"});
  return {"compare", "Fit a model by INLA and by MCMC, and compare the two", options, run};
}

}  // namespace cli
