#include "support/event_case.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string kEvents = "id,a,t,d,x,g\n1,0,2,1,0.5,u\n2,1,3,0,1,v\n3,0,4,1,3,v\n";
const std::string kVisits = "id,time,y\n1,0,1\n1,1,2\n2,0,3\n2,2,5\n3,1,1\n";

void alone(const std::string& formula, const std::string& family, const std::string& more = "",
           const std::string& events = kEvents) {
  const EventCase built(kSubjectAndTime + event_outcome(formula, family, more), events);
}

void rows(const std::string& response, const std::string& events,
          const std::string& family = "exponential") {
  alone(response + " ~ 1", family, "", events);
}

void joint(const std::string& marker, const std::string& right,
           const std::string& family = "weibull", const std::string& more = "") {
  const EventCase built(
      kSubjectAndTime + "[[outcome]]\nname = 'y'\ndata = 'visits'\nformula = 'y ~ " + marker +
          "'\nfamily = 'gaussian'\n" + event_outcome("Surv(t, d) ~ " + right, family, more),
      kEvents, kVisits);
}

void competing(const std::string& first, const std::string& second, const std::string& events) {
  const EventCase built("competing = ['e', 'f']\n" + kSubjectAndTime +
                            event_outcome(first + " ~ 1", "exponential") +
                            event_outcome(second + " ~ 1", "exponential", "", "f"),
                        events);
}

}  // namespace

TEST(impossible_times_name_their_row) {
  CHECK_ERROR(rows("Surv(t, d)", "id,t,d\n1,2,1\n2,-1,0\n"), "line 3", "\"t\"", "negative");
  CHECK_ERROR(rows("Surv(a, t, d)", "id,a,t,d\n1,-2,1,1\n"), "line 2", "\"a\"", "negative");
  CHECK_ERROR(rows("Surv(a, t, d)", "id,a,t,d\n1,0,1,1\n2,3,2,0\n"), "line 3", "before the start");
  CHECK_ERROR(rows("Interval(a, t)", "id,a,t\n1,3,2\n"), "line 2", "before the lower");
  CHECK_ERROR(rows("Interval(a, t)", "id,a,t\n1,1,2\n2,,\n"), "line 3", "both ends");
  CHECK_ERROR(rows("Surv(t, d)", "id,t,d\n1,0,1\n2,0,0\n"), "time at risk");
}

TEST(an_event_at_zero_needs_a_finite_density) {
  for (const std::string family : {"weibull", "lognormal", "loglogistic"}) {
    CHECK_ERROR(rows("Surv(t, d)", "id,t,d\n1,2,1\n2,0,1\n", family), "line 3", "time 0", family);
    rows("Surv(t, d)", "id,t,d\n1,2,1\n2,0,0\n", family);
  }
}

TEST(other_codes_of_status_suggest_a_comparison) {
  CHECK_ERROR(rows("Surv(t, status)", "id,t,status\n1,2,1\n2,3,2\n"), "line 3", "status == 2");
  CHECK_ERROR(rows("Surv(t, status)", "id,t,status\n1,2,0\n2,3,1\n3,1,2\n"), "line 4",
              "status == 2");
}

TEST(a_subjects_rows_may_not_overlap) {
  CHECK_ERROR(rows("Surv(a, t, d)", "id,a,t,d\n7,0,2,0\n7,1.5,3,1\n"), "line 3", "line 2", "\"7\"",
              "overlaps");
  CHECK_ERROR(rows("Surv(t, d)", "id,t,d\n7,2,0\n7,3,1\n"), "repeated = true");
  rows("Surv(a, t, d)", "id,a,t,d\n7,2,3,1\n7,0,2,1\n7,4,5,0\n");
}

TEST(the_first_competing_event_ends_follow_up) {
  CHECK_ERROR(competing("Surv(t, d)", "Surv(u, k)", "id,t,d,u,k\n1,2,0,2,1\n2,1,1,3,0\n"), "line 3",
              "still followed");
  CHECK_ERROR(competing("Surv(t, d)", "Surv(t, k)", "id,t,d,k\n1,2,1,1\n"), "line 2", "also");
  CHECK_ERROR(competing("Interval(t, u)", "Surv(t, k)", "id,t,u,k\n1,2,3,0\n"), "competing",
              "nterval");
}

TEST(keys_must_suit_the_family) {
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "weibul"), "family", "Did you mean \"weibull\"");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "gaussian"), "family", "piecewise");
  CHECK_ERROR(EventCase(event_outcome("t ~ 1", "weibull"), kEvents), "family", "Surv(");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "weibull", "cuts = [1]"), "cuts");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "weibull", "smooth = 'rw1'"), "smooth");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "weibull", "sigma = '~ x'"), "sigma");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "weibull", "link = 'log'"), "link");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "lognormal", "hurdle = '~ 1'"), "hurdle");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "lognormal", "censor_above = 3"), "censor_above");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "piecewise", "cuts = [2, 1]"), "cuts");
  CHECK_ERROR(alone("Surv(t, d) ~ 1", "spline", "cuts = [1, 4]"), "cuts", "last time");
  CHECK_ERROR(alone("Surv(t, d) ~ exnex(g)", "piecewise"), "exnex", "intercept");
}

TEST(terms_must_suit_the_family) {
  CHECK_ERROR(alone("Surv(t, d) ~ x:time", "lognormal"), "running time", "weibull");
  CHECK_ERROR(alone("Surv(t, d) ~ x", "weibull", "cure = '~ time'"), "running time", "e.cure");
  CHECK_ERROR(alone("Surv(t, d) ~ g + strata(g)", "weibull"), "g=v", "within each stratum");
}

TEST(associations_must_have_something_to_read) {
  CHECK_ERROR(joint("time", "value(yy)"), "yy");
  CHECK_ERROR(joint("time", "value(y)", "lognormal"), "value(y)", "effects()");
  CHECK_ERROR(joint("time", "value(y)", "weibull", "repeated = true"), "value(y)", "repeated");
  CHECK_ERROR(joint("time", "effects(y)"), "effects(y)", "(1 | id)");
  CHECK_ERROR(joint("time", "deviation(y)"), "deviation(y)", "(1 | id)");
  CHECK_ERROR(joint("(1 | id)", "slope(y)"), "slope", "always zero");
  CHECK_ERROR(joint("time", "value(y):I(0 * x)"), "zero in every row");
}

TEST(new_data_may_not_bring_new_strata) {
  const EventCase c(event_outcome("Surv(t, d) ~ strata(g)", "weibull"), kEvents);
  const Table tables[] = {Table::from_csv("events", "t,d,g\n1,1,u\n2,0,w\n")};
  CHECK_ERROR(Model(*c.model().structure(), tables), "line 3", "stratum");
}

TEST(an_outcome_without_events_fits_with_a_warning) {
  const EventCase c(event_outcome("Surv(t, d > 1) ~ x", "piecewise"), kEvents);
  CHECK(std::isfinite(c.total()) &&
        c.model().warnings().at(0).find("no events") != std::string::npos);
}
