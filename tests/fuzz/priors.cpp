// An input is the [priors] table of a joint model or, if it names the outcome os, of a basket
// model.
#include "fuzz.hpp"
#include "trial.hpp"

namespace {

constexpr std::string_view kJoint = R"toml(
subject = "id"
time = "t"
[[outcome]]
name = "m"
data = "trial"
formula = "y ~ t + arm + (1 + t + p | id) + (1 | site)"
family = "student"
[[outcome]]
name = "n"
data = "trial"
formula = "n ~ t"
family = "ordinal"
[[outcome]]
name = "o"
data = "trial"
formula = "Surv(end, dead) ~ value(m)"
family = "piecewise"
cuts = [2, 3]
[priors]
)toml";

constexpr std::string_view kBaskets = R"toml(
[[outcome]]
name = "os"
data = "trial"
formula = "y ~ exnex(arm) + t"
family = "gaussian"
[priors]
)toml";

}  // namespace

void tenon::fuzz::try_input(std::string_view input) {
  build_model(input.find("os") == input.npos ? kJoint : kBaskets, std::string(input));
}
