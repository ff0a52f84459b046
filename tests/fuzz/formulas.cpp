// An input is an outcome's formula and, after a semicolon, its other keys.
#include "fuzz.hpp"
#include "trial.hpp"

void tenon::fuzz::try_input(std::string_view input) {
  const std::string formula(input.substr(0, input.find(';')));
  const std::string printed = parse_expression(formula, "formula").to_string();
  require(parse_expression(printed, "formula").to_string() == printed);

  build_model(R"toml(
subject = "id"
time = "t"
[[outcome]]
name = "m"
data = "trial"
formula = "y ~ t + (1 + t | id)"
family = "gaussian"
[[outcome]]
name = "o"
data = "trial"
)toml",
              "formula = '''" + formula + " '''" + std::string(input.substr(formula.size())));
}
