// tenon predict and score.
#include "session.hpp"
#include "shared_options.hpp"

namespace cli {
namespace {

constexpr Option kData{"--data", "OUTCOME=FILE", "New rows of an outcome (the fitted ones)",
                       Use::repeated};
constexpr Option kDraws{"--draws", "N", "Posterior draws to predict from (by the work)", Use::once,
                        "prediction_draws"};

void report_with_data(Session& session, decltype(tenon_fit_predict) function) {
  std::vector<Owned<tenon_table>> tables;
  for (const std::string& given : session.arguments().all(kData.name)) {
    const NamedPath data = split_named_path(given, kData.name, kData.value);
    tables.push_back(make<tenon_table>(tenon_table_read, data.name.c_str(), data.path.c_str()));
  }
  const auto fit = session.open_fit("FIT");
  session.deliver(session.report(function, fit.get(), pointers(tables).data(), std::ssize(tables)));
}

Options predict_options() {
  const Options own = {
      kFit,
      kData,
      {"--from", "T", "The landmark, survived to (each subject's last visit)", Use::once, "from"},
      {"--horizon", "T", "The end of a grid of 50 times (the last fitted time)", Use::once,
       "horizon"},
      {"--times", "T,T,...", "These times instead", Use::once, "times"},
      {"--scale", "response|link", "Of trajectories (response)", Use::once, "scale"},
      {"--noise", "", "Predict new measurements instead of their means", Use::flag, "noise"},
      {"--subject", "LABEL", "Only this subject", Use::repeated, "subject"},
      {"--population", "", "Average over the subjects; the next six imply it", Use::flag,
       "population"},
      {"--at", "COLUMN=VALUE", "Give everybody this covariate", Use::repeated, "at"},
      {"--by", "COLUMN", "Put everybody in each of its levels, and contrast them", Use::once, "by"},
      {"--level", "LABEL", "Only this level; the first is the reference", Use::repeated, "level"},
      {"--typical", "", "Hold the random effects at zero", Use::flag, "typical"},
      {"--thresholds", "X,X,...", "Give the probabilities that a measure exceeds these", Use::once,
       "thresholds"},
      {"--measure", "NAME", "That measure (median with events, and otherwise mean)", Use::once,
       "measure"},
  };
  return join({own, {kQuantiles, kDraws, kSeed, kMethod}, output_options()});
}

void predict(Session& session) { report_with_data(session, tenon_fit_predict); }

Options score_options() {
  const Options own = {
      kFit,
      kData,
      {"--from", "T", "The landmark (required)", Use::once, "from"},
      {"--horizon", "T", "The end of the window (required)", Use::once, "horizon"},
      {"--outcome", "NAME", "Only this event outcome", Use::once, "outcome"},
      {"--groups", "N", "Groups of the calibration table (by the subjects)", Use::once, "groups"},
  };
  return join({own, {kDraws, kSeed, kMethod}, output_options()});
}

void score(Session& session) { report_with_data(session, tenon_fit_score); }

}  // namespace

std::vector<Command> predicting_commands() {
  return {
      {"predict", "Predict trajectories and survival, of subjects or populations", predict_options,
       predict},
      {"score", "Score predictions of events: AUC, Brier score and calibration", score_options,
       score},
  };
}

}  // namespace cli
