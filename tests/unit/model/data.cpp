#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "model/data/dataset.hpp"
#include "model/fingerprint.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

using Labels = std::vector<std::string>;
using Numbers = std::vector<double>;
using Codes = std::vector<int32_t>;

// A marker and an event, of which each test changes a part.
struct Study {
  std::string top{};
  std::string marker = "y ~ t + (1 | id)";
  std::string marker_keys{};
  std::string hazard = "Surv(end, dead) ~ value(y)";
  std::string hazard_keys{};
  std::string visits = "id,t,y\n1,0,5\n1,1,6\n2,0,7\n";
  std::string patients = "id,end,dead,arm\n1,3,1,a\n2,4,0,b\n";
  DataPurpose purpose = DataPurpose::fit;
  int threads = 1;
};

Dataset load(const Study& study) {
  const Spec spec = Spec::from_text(fmt::format(
      "subject = 'id'\ntime = 't'\n{}\n"
      "[[outcome]]\nname = 'y'\ndata = 'visits'\nfamily = 'f'\nformula = \"{}\"\n{}\n"
      "[[outcome]]\nname = 'e'\ndata = 'patients'\nfamily = 'f'\nformula = \"{}\"\n{}\n",
      study.top, study.marker, study.marker_keys, study.hazard, study.hazard_keys));
  const Table tables[] = {Table::from_csv("visits", study.visits),
                          Table::from_csv("patients", study.patients)};
  return load_dataset(spec, tables, study.purpose, study.threads);
}

bool says(const Labels& sentences, std::string_view fragment) {
  return std::any_of(sentences.begin(), sentences.end(),
                     [&](const std::string& s) { return s.find(fragment) != s.npos; });
}

Labels labels(const Frame& frame, std::string_view name) {
  return gather(frame.column(name).labels, frame.column(name).codes);
}

}  // namespace

TEST(rows_are_sorted_by_subject_and_time_and_keep_their_lines) {
  const Dataset data = load({.visits = "id,t,y\n10,1,4\n2,0,7\n10,0,5\n",
                             .patients = "id,end,dead\n10,3,true\n2,4,FALSE\n"});
  CHECK(data.subjects == Labels{"2", "10"} && data.notes.empty() && data.warnings.empty());
  const OutcomeData& y = data.outcomes[0];
  CHECK(y.subject == Codes{0, 1, 1} && y.time == Numbers{0, 0, 1});
  CHECK(y.response[0] == Numbers{7, 5, 4} && y.frame.origin.lines == Codes{3, 4, 2});
  CHECK(data.outcomes[1].response == std::vector<Numbers>{{4, 3}, {0, 1}});
}

TEST(threads_change_neither_data_nor_errors) {
  Study study{.marker = "y ~ t + x + (1 | id)", .visits = "id,t,y,x\n"};
  for (size_t i = 0; i < kLeastRowsForThreads; ++i) {
    study.visits += fmt::format("{},{},{},{}\n", 1 + i % 2, i % 3, i, i % 5);
  }
  const uint64_t hash = hash_data(load(study));
  study.threads = 3;
  CHECK(hash_data(load(study)) == hash);
  study.visits += "1,0,1,5 mg\n1,0,6 mg,1\n";
  for (const int threads : {1, 3}) {
    study.threads = threads;
    CHECK_ERROR(load(study), "6 mg");
  }
}

TEST(shuffling_changes_nothing) {
  std::mt19937 random(1);
  Labels rows;
  for (int i = 0; i < 300; ++i) {
    rows.push_back(fmt::format("{},{},{}.1,{}\n", 1 + random() % 2, random() % 3, random() % 9,
                               char('a' + random() % 3)));
  }
  const auto shuffled = [&] {
    std::shuffle(rows.begin(), rows.end(), random);
    Study study{.marker = "scale(y) ~ t + g", .visits = "id,t,y,g\n"};
    for (const std::string& row : rows) study.visits += row;
    return load(study).outcomes[0];
  };
  const OutcomeData a = shuffled(), b = shuffled();
  CHECK(a.response == b.response && a.time == b.time && a.history->from == b.history->from);
  CHECK(labels(a.frame, "g") == labels(b.frame, "g"));
}

TEST(a_row_without_a_response_is_left_out_before_it_is_judged) {
  const Dataset data = load({.visits = "id,t,y\n1,0,5\n1,soon,NA\n,,.\n9,0,\n2,0,7\n"});
  CHECK(data.outcomes[0].frame.rows() == 2 && says(data.notes, "3 rows"));
  CHECK_ERROR(load({.visits = "id,t,y\n1,0,NA\n"}), "no rows left");
}

TEST(a_covariate_stored_once_comes_by_subject) {
  CHECK(labels(load({.marker = "y ~ arm"}).outcomes[0].frame, "arm") == Labels{"a", "a", "b"});
  const Study back{.hazard = "Surv(end, dead) ~ x",
                   .visits = "id,t,y,x\n1,0,5,8\n1,1,6,\n2,0,,9\n"};
  CHECK(load(back).outcomes[1].frame.column("x").numbers == Numbers{8, 9});
  CHECK_ERROR(load({.hazard = "Surv(end, dead) ~ y"}), "visits, line 3", "constant");
  CHECK_ERROR(load({.marker = "y ~ ram"}), "no column \"ram\"");
}

TEST(tables_must_agree_on_a_constant_covariate) {
  Study study{.marker = "y ~ arm", .visits = "id,t,y,arm\n1,0,5,a\n1,1,6,a\n2,0,7,a\n"};
  CHECK_ERROR(load(study), "patients, line 3", "visits, line 4", "subject \"2\"", "agree");
  study.visits = "id,t,y,arm\n1,0,5,a\n1,1,6,b\n2,0,7,a\n";
  CHECK(labels(load(study).outcomes[0].frame, "arm") == Labels{"a", "b", "a"});
}

TEST(baseline_copies_a_value_to_blank_rows) {
  Study study{.marker = "y ~ sex", .visits = "id,t,y,sex\n1,0,,f\n1,1,6,\n2,0,7,m\n2,1,8,\n"};
  CHECK_ERROR(load(study), "visits, lines 3 and 5", "\"sex\" is missing", "baseline");
  study.top = "baseline = ['sex']";
  CHECK(labels(load(study).outcomes[0].frame, "sex") == Labels{"f", "m", "m"});
  study.visits += "2,2,9,f\n";
  CHECK_ERROR(load(study), "line 6", "one value");
}

TEST(a_missing_event_value_is_an_error_or_drops_the_subject) {
  Study study{.patients = "id,end,dead\n1,,1\n2,4,0\n"};
  CHECK_ERROR(load(study), "patients, line 2", "\"end\"", "missing = \"drop\"");
  study.top = "missing = 'drop'";
  const Dataset data = load(study);
  CHECK(data.subjects == Labels{"2"} && data.outcomes[0].response[0] == Numbers{7});
  CHECK(says(data.notes, "line 2") && says(data.notes, "subject \"1\""));
}

TEST(visits_need_an_event_row_with_the_same_label) {
  Study study{.visits = "id,t,y\n1,0,5\n002,0,7\n"};
  CHECK_ERROR(load(study), "visits, line 3", "\"002\"");
  study.top = "missing = 'drop'";
  CHECK(load(study).outcomes[0].frame.rows() == 1 && says(load(study).notes, "\"002\""));
}

TEST(a_subject_without_visits_counts_and_has_covariates) {
  Study study{.marker = "y ~ arm + (1 | id)", .visits = "id,t,y,arm\n2,0,7,b\n"};
  const Dataset data = load(study);
  const CovariateHistory& history = *data.outcomes[0].history;
  CHECK(data.outcomes[1].frame.rows() == 2 && history.first == Codes{0, 1, 2});
  CHECK(labels(history.frame, "arm") == Labels{"a", "b"});
  CHECK(labels(history.frame, "id") == Labels{"1", "2"});

  study.patients = "id,end,dead\n1,3,1\n2,4,0\n";
  CHECK_ERROR(load(study), "subject \"1\"", "\"arm\"");
  study.top = "missing = 'drop'";
  CHECK(load(study).subjects == Labels{"2"});
}

TEST(a_changing_covariate_holds_from_its_visit) {
  const Dataset data = load(
      {.marker = "y ~ t + x", .visits = "id,t,y,x\n1,2,5,20\n1,0.5,6,10\n1,1,6,10\n2,0,7,30\n"});
  const CovariateHistory& history = *data.outcomes[0].history;
  const Numbers& x = history.frame.column("x").numbers;
  CHECK(x == Numbers{10, 20, 30});
  CHECK(x[history.row_at(0, 0)] == 10 && x[history.row_at(0, 1.9)] == 10);
  CHECK(x[history.row_at(0, 2)] == 20 && x[history.row_at(1, 9)] == 30);
}

TEST(equal_event_rows_count_once_unless_they_are_spells) {
  Study study{.hazard = "Surv(end, dead) ~ t + effects(y)",
              .patients = "id,t,end,dead\n1,0,3,1\n1,1,3,1\n2,0,4,0\n"};
  CHECK(load(study).outcomes[1].frame.rows() == 2 && says(load(study).notes, "count once"));
  study.hazard_keys = "repeated = true";
  CHECK(load(study).outcomes[1].frame.rows() == 3 && says(load(study).warnings, "spells"));
}

TEST(late_visits_warn_unless_they_are_most) {
  CHECK(says(load({.visits = "id,t,y\n1,1,5\n1,3,5\n2,4.5,7\n"}).warnings, "subject \"2\""));
  CHECK_ERROR(load({.visits = "id,t,y\n1,0,5\n1,365,5\n2,0,5\n2,730,7\n"}), "0 to 730", "3 to 4");
}

TEST(a_comparison_needs_its_level) {
  Study study{.hazard = "Surv(end, arm == 'A') ~ 1"};
  CHECK_ERROR(load(study), "\"A\"", "\"a\" and \"b\"");
  study.purpose = DataPurpose::reuse;
  CHECK(load(study).outcomes[1].response[1] == Numbers{0, 0});
  study.purpose = DataPurpose::fit;
  study.top = "levels.arm = ['a', 'b', 'A']";
  CHECK(load(study).outcomes[1].response[1] == Numbers{0, 0});
  CHECK(says(load({.hazard = "Surv(end, dead == 2) ~ 1"}).warnings, "dead==2"));
}

TEST(responses_are_finite_numbers_or_levels) {
  CHECK_ERROR(load({.marker = "log(y - 5) ~ 1"}), "visits, line 2", "log(y-5)", "y is 5");
  CHECK_ERROR(load({.hazard = "Surv(end, arm) ~ 1"}), "0/1", "arm == 'a'");
  Study study{.visits = "id,t,y\n1,0,yes\n2,0,no\n"};
  CHECK(load(study).outcomes[0].response[0] == Numbers{1, 0});
  study.top = "levels.y = ['yes', 'maybe', 'no']";
  const OutcomeData y = load(study).outcomes[0];
  CHECK(y.response[0] == Numbers{0, 2} && y.response_levels.size() == 3);
}

TEST(an_empty_end_of_an_interval_is_open) {
  Study study{.hazard = "Interval(lo / 2, hi) ~ 1", .patients = "id,lo,hi\n1,,3\n2,4,Inf\n"};
  const std::vector<Numbers> ends = load(study).outcomes[1].response;
  CHECK(std::isnan(ends[0][0]) && ends[1][0] == 3 && ends[0][1] == 2 && std::isnan(ends[1][1]));
  study.patients += "3,,\n";
  CHECK_ERROR(load(study), "line 4", "both ends");
}

TEST(censoring_is_on_the_scale_of_the_stored_column) {
  Study study{.marker = "log2(y) ~ t",
              .marker_keys = "censor_below = 2\ncensor_above = 'top'",
              .visits = "id,t,y,top\n1,0,0,\n1,1,< 4,\n1,2,64,\n2,0,99,32\n2,1,>8,\n"};
  const OutcomeData y = load(study).outcomes[0];
  CHECK(y.response[0] == Numbers{1, 2, 6, 5, 3});
  CHECK(y.censored == std::vector<int8_t>{-1, -1, 0, 1, 1});
  study.marker = "I(1 / y) ~ t";
  CHECK(load(study).outcomes[0].censored == std::vector<int8_t>{1, 1, 0, -1, -1});
  study.marker_keys = "censor_below = 100";
  CHECK_ERROR(load(study), "every row is censored");
  study.marker_keys = "";
  CHECK_ERROR(load(study), "\"< 4\"", "censor_below");
}

TEST(censored_successes_keep_their_trials) {
  Study study{.marker = "cbind(y, n - y) ~ t",
              .marker_keys = "censor_above = 6",
              .visits = "id,t,y,n\n1,0,9,10\n1,1,<2,8\n2,0,3,7\n"};
  const OutcomeData y = load(study).outcomes[0];
  CHECK(y.response[0] == Numbers{6, 2, 3} && y.response[1] == Numbers{4, 6, 4});
  CHECK(y.censored == std::vector<int8_t>{1, -1, 0});
  study.marker = "cbind(y, n) ~ t";
  CHECK_ERROR(load(study), "cbind(y, n - y)");
}

TEST(a_key_that_does_nothing_is_pointed_out) {
  CHECK(says(load({.top = "levels.amr = ['a']", .marker = "y ~ arm"}).warnings, "\"arm\"?"));
  CHECK_ERROR(load({.marker = "y ~ 1", .hazard = "Surv(end, dead) ~ 1", .visits = "id,y\n1,2\n"}),
              "time", "\"t\"");
}

TEST(a_response_among_its_own_terms_is_pointed_out) {
  CHECK(says(load({.marker = "log(y) ~ t + y"}).warnings, "\"y\" is on both sides"));
  CHECK(says(load({.hazard = "Surv(end, dead) ~ arm:log(end)"}).warnings, "`time` key"));
  CHECK(load({.marker = "I(y - t) ~ t"}).warnings.empty());
  CHECK(load({.hazard = "Surv(t, dead) ~ arm:log(t) + value(y)",
              .patients = "id,t,dead,arm\n1,3,1,a\n2,4,0,b\n"})
            .warnings.empty());
}

TEST(a_declared_level_is_not_lost_as_a_missing_value) {
  Study study{.top = "levels.arm = ['NA', 'EU']",
              .marker = "y ~ arm",
              .patients = "id,end,dead,arm\n1,3,1,NA\n2,4,0,EU\n"};
  CHECK_ERROR(load(study), "levels.arm", "na = []");
  study.top += "\nna = []";
  CHECK(load(study).outcomes[0].frame.column("arm").codes == Codes{0, 0, 1});
}

TEST(given_tables_stand_in_for_all_files) {
  const Spec spec =
      Spec::from_text("[[outcome]]\nname='y'\ndata='fitted.csv'\nfamily='f'\nformula='x ~ f'",
                      test::source_path("tests/data/bases"));
  CHECK(load_dataset(spec).outcomes[0].frame.rows() == 15);
  CHECK_ERROR(load_dataset(spec, std::vector{Table("fitted")}), "Did you mean \"fitted\"");
}
