// tenon check MODEL
#include "session.hpp"

namespace cli {
namespace {

void run(Session& session) {
  const auto model = session.read_model();
  session.deliver(make<tenon_report>(tenon_model_report, model.get(), session.options()).get());
}

}  // namespace

Command check_command() {
  return {"check", "Show what was read and how, without fitting", model_options(), run};
}

}  // namespace cli
