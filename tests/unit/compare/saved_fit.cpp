#include "posterior/saved_fit.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <cctype>
#include <cstring>

#include "compare/comparison.hpp"
#include "inla/inla.hpp"
#include "mcmc/mcmc.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/saved/envelope.hpp"
#include "posterior/summary.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string kJoint =
    kKeys + outcome("y", "scale(y) ~ ns(time, 2) + poly(dose, 2) + (1 + time | id) + (1 | rater)") +
    outcome("death", "Surv(years, dead) ~ arm + value(y) + effects(y) + strata(centre)",
            "piecewise", "cuts = [4]");
const std::string kBasket = outcome("y", "flag ~ exnex(centre) + time", "binomial");
const std::vector<std::string> kModels = {
    kJoint,
    kBasket,
    outcome("y", "grade ~ bs(time, df = 4) + (1 | id)", "ordinal"),
    kKeys + outcome("y", "count ~ offset(log(dose)) + (1 | id/rater)", "negbinomial",
                    "zero_inflation = \"~ arm\""),
    kKeys + outcome("y", "y ~ time + (1 | centre)", "student", "sigma = \"~ arm\"") +
        outcome("t", "Surv(years, dead) ~ strata(arm)", "weibull", "cure = \"~ 1\""),
    kKeys + outcome("t", "Surv(years, dead) ~ arm", "loglogistic") +
        "[priors]\nsigma = 'fixed(1)'"};

Fit sample(const std::string& text, const Table& table = table_of(trial())) {
  const auto model = std::make_shared<const Model>(Spec::from_text(text), std::span(&table, 1));
  return fit_mcmc(
      model, {.method = Method::mcmc, .chains = 2, .draws = 10, .warmup = 20, .max_depth = 4}, {});
}

std::vector<double> summary_numbers(const Fit& fit) {
  const double probabilities[] = {0.025, 0.5, 0.975};
  const std::vector<Quantity> quantities = Catalogue(fit).reported({});
  std::vector<double> numbers;
  for (const Summary& row : summarise(fit, quantities, probabilities)) {
    numbers.insert(numbers.end(), {row.mean, row.sd, row.mode, row.ess_bulk, row.rhat});
    numbers.insert(numbers.end(), row.quantiles.begin(), row.quantiles.end());
  }
  return numbers;
}

bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0;
}

// The log prior and each subject's log likelihood, with the structure bound to the trial anew.
std::vector<double> density_on_trial(const Structure& structure) {
  const Table table = table_of(trial());
  const Model model(structure, std::span(&table, 1));
  const ParameterMap& map = model.parameter_map();
  const std::vector<double> point = wiggle(map.size(), 0.2);
  const Evaluation at(model, point);
  const int q = map.subject_covariance().size();
  std::vector<double> values = log_likelihood(
      model.likelihood(), {at.natural.coefficients, std::span(point).subspan(map.free_count()),
                           wiggle(size_t(q) * model.data().subjects, 0.1), q});
  values.push_back(at.log_prior);
  return values;
}

void check_round_trip(const Fit& fit) {
  for (const bool keep_data : {false, true}) {
    const std::string bytes = save_fit(fit, {keep_data});
    const Fit loaded = load_fit(bytes, "fit");
    CHECK((loaded.model != nullptr) == keep_data);
    CHECK(same_bits(summary_numbers(loaded), summary_numbers(fit)));
    CHECK(same_bits(density_on_trial(*loaded.structure), density_on_trial(*fit.structure)));
    CHECK(save_fit(loaded, {keep_data}) == bytes);
    Comparison(std::make_shared<Fit>(loaded), std::make_shared<Fit>(fit));
  }
}

Table labelled_trial() {
  std::string text = "id,name,eye,time,y,years,dead\n";
  for (const Visit& v : trial()) {
    text += fmt::format("patient{},Secret,{},{},{},{},{}\n", v.id, v.rater % 2, v.time, v.y,
                        v.id == 3   ? "NA"
                        : v.id == 2 ? "0.75"
                                    : fmt::format("{}", v.years),
                        v.dead);
  }
  return Table::from_csv("trial", text);
}

bool holds(const std::string& bytes, std::string_view text) {
  return bytes.find(text) != std::string::npos;
}

}  // namespace

TEST(chains_come_back_exactly) {
  for (const std::string& text : kModels) check_round_trip(sample(text));
}

TEST(marginals_come_back_exactly) {
  for (const std::string& text : {kBasket, kModels.back()}) {
    check_round_trip(fit_inla(sample(text).model, {}, {}));
  }
}

TEST(labels_rows_and_paths_stay_out_unless_the_data_are_kept) {
  const Table table = labelled_trial();
  const std::string text = kKeys + "missing = 'drop'\n" + outcome("y", "y ~ time + (1 | id/eye)") +
                           outcome("t", "Surv(years, dead) ~ 1", "exponential");
  const auto model =
      std::make_shared<const Model>(Spec::from_text(text, "/home/someone"), std::span(&table, 1));
  const Fit fit = fit_inla(model, {.keep_effects = true}, {});
  const std::string response = fmt::format("{}", trial()[1].y);

  const std::string bare = save_fit(fit, {});
  CHECK(!holds(bare, "patient") && !holds(bare, response) && !holds(bare, "someone"));
  const Fit loaded = load_fit(bare, "fit");
  CHECK(loaded.draws().effects.variables() == 0);
  CHECK(holds(loaded.warnings.at(0), "after the last event time of subject (withheld)"));
  CHECK_ERROR(save_fit(loaded, {.keep_data = true}), "without its data");

  const std::string whole = save_fit(fit, {.keep_data = true});
  CHECK(holds(whole, "patient3") && holds(whole, response));
  CHECK(!holds(whole, "Secret") && !holds(whole, "someone"));
  const Fit kept = load_fit(whole, "fit");
  CHECK(kept.model->data().labels == model->data().labels);
  CHECK(kept.model->data().dataset.outcomes[1].frame.origin.lines ==
        model->data().dataset.outcomes[1].frame.origin.lines);
  CHECK(std::ranges::equal(kept.draws().effects.of(3), fit.draws().effects.of(3)));
}

TEST(the_effects_of_clusters_need_no_data) {
  for (const std::string terms : {"(1 | centre)", "(1 | id/rater) + (1 | centre)"}) {
    const Fit fit = sample(kKeys + outcome("y", "y ~ " + terms) +
                           "[quantities]\nq = 'b[centre,1,y.Intercept]'");
    const Fit loaded = load_fit(save_fit(fit, {}), "fit");
    CHECK(same_bits(summary_numbers(loaded), summary_numbers(fit)));
    CHECK(Catalogue(loaded).effects().size() == 3);
  }
}

TEST(a_model_that_names_subjects_needs_its_data) {
  for (const std::string& rest :
       {outcome("y", "y ~ id"),
        outcome("y", "y ~ (1 | id)") + "[quantities]\nq = 'b[id,patient1,y.Intercept]'"}) {
    const Fit fit = sample(kKeys + rest, labelled_trial());
    CHECK_ERROR(save_fit(fit, {}), "without subjects' labels");
    CHECK(load_fit(save_fit(fit, {.keep_data = true}), "fit").model != nullptr);
  }
}

TEST(the_checksums_are_as_documented) {
  const std::string bytes = saved::seal({"document", "some numbers here"});
  CHECK(bytes.starts_with(std::string_view("\x89tenon\r\n\1\0\0\0\10\0\0\0\0\0\0\0\21\0", 22)));
  const size_t body = bytes.size() - 32;
  for (size_t k = 0; k < 8; ++k) {
    boost::crc_32_type crc;
    for (size_t i = k; i < body; i += 8) crc.process_byte(bytes[i]);
    for (size_t i = 0; i < 4; ++i) CHECK(bytes[body + 4 * k + i] == char(crc.checksum() >> 8 * i));
  }
}

TEST(a_truncated_altered_or_newer_file_is_refused) {
  const std::string bytes = save_fit(sample(kBasket), {});
  CHECK_ERROR(load_fit("", "a.fit"), "a.fit is empty");
  CHECK_ERROR(load_fit("subject = 'id'", "a.fit"), "a.fit is not a saved fit");
  for (size_t size = 1; size < bytes.size(); size += size < 70 ? 1 : 37) {
    CHECK_ERROR(load_fit(bytes.substr(0, size), "a.fit"), "a.fit is truncated");
  }
  CHECK_ERROR(load_fit(bytes + "\n", "a.fit"), "altered");
  for (size_t place = 0; place < bytes.size(); place += place < 70 ? 1 : 37) {
    std::string altered = bytes;
    altered[place] ^= 1;
    CHECK_ERROR(load_fit(altered, "a.fit"), place < 28 ? "a.fit" : "a.fit was altered");
  }
  std::string newer = bytes;
  newer[8] = 2;
  CHECK_ERROR(load_fit(newer, "a.fit"), "version 2", "Upgrade");
}

TEST(contents_that_disagree_are_refused_or_harmless) {
  CHECK_ERROR(load_fit(saved::seal({std::string(1'000'000, '\x91'), ""}), "fit"), "malformed");
  CHECK_ERROR(load_fit(saved::seal({"\x80", ""}), "fit"), "written_by is missing");
  for (const std::string& text : {kJoint, kBasket, kModels[2]}) {
    const std::string bytes = save_fit(sample(text), {.keep_data = text == kBasket});
    const saved::Sections sections = saved::unseal(bytes, "fit");
    std::string document(sections.document);
    int refused = 0;
    // A small whole number is one byte, which follows its field's name.
    for (size_t place = 1; place < document.size(); ++place) {
      const char original = document[place];
      const bool small = original == '\xff' || (original >= 0 && original < 32);
      if (!small || std::islower(static_cast<unsigned char>(document[place - 1])) == 0) continue;
      for (const char value : {'\x7f', '\xfe', static_cast<char>(original + 1)}) {
        document[place] = value;
        try {
          const Fit fit = load_fit(saved::seal({document, sections.numbers}), "fit");
          if (value == original + 1) continue;
          summary_numbers(fit);
          density_on_trial(*fit.structure);
        } catch (const Error&) {
          ++refused;
        }
      }
      document[place] = original;
    }
    CHECK(refused > 100);
  }
}
