#include <cmath>

#include "predict/score.hpp"
#include "support/prediction_case.hpp"

using namespace tenon;
using namespace tenon::test;
using End = ScoredSubject::End;

// After the event at 2, six are at risk of censoring and one is censored, so G = 5/6 from there.
// The cases weigh 1 and 6/5; the controls (a competing event, one censored at the horizon, and two
// followed past it) weigh 6/5 each.
TEST(scores_match_a_hand_calculation_with_ties) {
  const std::vector<ScoredSubject> subjects{{0.8, 2, End::event},     {0.5, 2, End::censored},
                                            {0.6, 3, End::competing}, {0.4, 5, End::event},
                                            {0.4, 5, End::censored},  {0.3, 6, End::event},
                                            {0.1, 7, End::censored}};
  const Accuracy a = measure_accuracy(subjects, 5, 2, 1);
  CHECK(a.events == 2 && a.competing == 1 && a.censored == 1);
  CHECK_NEAR(a.auc.value, (4 + 1.2 * 2.5) / (2.2 * 4), 1e-12);
  CHECK_NEAR(a.brier.value, (0.04 + 1.2 * (0.36 + 0.36 + 0.16 + 0.09 + 0.01)) / 7, 1e-12);
  CHECK_NEAR(a.null_brier.value, 2.2 / 7 * (1 - 2.2 / 7), 1e-12);
  CHECK_NEAR(a.observed_over_expected.value, 2.2 / 3.1, 1e-12);
  CHECK(a.calibration.size() == 2 && a.calibration[0].subjects == 4);
  CHECK_NEAR(a.calibration[0].predicted, 0.3, 1e-12);
  CHECK_NEAR(a.calibration[0].observed.value, 0.25, 1e-12);
  CHECK_NEAR(a.calibration[1].observed.value, 1.0 / 3, 1e-12);
}

TEST(without_censoring_the_brier_scores_error_is_that_of_a_mean) {
  std::vector<ScoredSubject> subjects;
  for (int i = 0; i < 400; ++i) subjects.push_back({0.2, i % 4 == 0 ? 1.0 : 9.0, End::event});
  const ScoreEstimate brier = measure_accuracy(subjects, 5, 10, 1).brier;
  const double se = (0.64 - 0.04) * std::sqrt(0.25 * 0.75 / 400);
  CHECK_NEAR(brier.se, se, 0.08 * se);
  CHECK_NEAR(brier.upper - brier.lower, 3.92 * se, 0.4 * se);
}

// R: binom.test(0, 10)$conf.int
TEST(a_group_without_events_still_has_an_interval) {
  const std::vector<ScoredSubject> subjects(10, {0.1, 9, End::censored});
  CHECK_NEAR(measure_accuracy(subjects, 5, 1, 1).calibration[0].observed.upper, 0.3084971, 1e-7);
}

TEST(a_score_uses_only_what_was_known_at_the_landmark) {
  const Fit fit = few_draws(pbc_model(
      "competing = ['death', 'other']\n" +
      outcome("bili", "visits.csv", "log(bili) ~ time + (1 | id)", "gaussian") +
      outcome("death", "patients.csv", "Surv(years, status == 'dead') ~ value(bili)",
              "exponential") +
      outcome("other", "patients.csv", "Surv(years, status == 'transplant') ~ 1", "exponential")));
  const std::string early = "id,time,bili\n1,0,3\n1,2,4\n2,0,1\n3,0,9\n4,0,2\n";
  const OutcomeTable events =
      rows_for("death", "id,years,status\n1,5,dead\n2,8,alive\n3,2,dead\n4,3,transplant\n");
  const Scores scores =
      score(fit, {.data = {rows_for("bili", early + "1,3,30\n"), events}, .from = 2, .horizon = 5});
  const OutcomeScore& death = scores.outcomes[0];
  CHECK(death.subjects == std::vector<std::string>{"1", "2", "4"});
  CHECK(death.accuracy.events == 1 && death.accuracy.competing == 1 &&
        death.accuracy.auc.value == 1);
  const auto curves =
      predict_subjects(fit,
                       {.data = {rows_for("bili", early)}, .from = 2, .times = {5}, .draws = 1024})
          .curves;
  CHECK_NEAR(death.scored[0].risk, curves[2].values[0].mean, 1e-9);
  CHECK_ERROR(score(fit, {.data = {rows_for("bili", early)}, .from = 2, .horizon = 5}),
              "what happened");
  CHECK_ERROR(score(fit, {.from = 2}), "window");
}
