// What outcomes work with while a Structure is being learned from data.
//
// The random parts of all predictors, and their covariances, are there before any outcome is
// defined; longitudinal outcomes are defined before event outcomes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/bound_data.hpp"
#include "model/declarations.hpp"
#include "model/structure.hpp"

namespace tenon {

// What a predictor's default priors and starting values are learned from.
struct PredictorSample {
  Rows rows;
  double location = 0;  // a typical value of the predictor, with its offset
  double scale = 1;     // the response's spread on the predictor's scale; 1 if that has no units
  // Per row, something like the response on the predictor's scale, with the offset still in it.
  // Least squares on it gives the starting values. If it is empty, slopes start at zero.
  // NaN stands for a row that says nothing.
  std::span<const double> working{};
  bool implicit_intercept = false;  // whether cuts or a baseline hazard stand in for one
};

struct DeclaredPredictor {
  Centring centring;    // the columns' means
  double residual_sd;   // of the working response, within any subjects; 0 for a perfect fit
  bool has_spare_rows;  // more than the coefficients and effects of that fit
};

// The default prior and start of a random effect's standard deviation.
struct EffectScale {
  double unit = 1;  // the predictor's scale over the column's
  double start = 1;
};

class Builder {
 public:
  Builder(Structure& structure, const Data& data, int threads);

  const Spec& spec() const { return structure_.spec; }
  const Structure& structure() const { return structure_; }
  const Data& data() const { return data_; }
  Declarations& parameters() { return parameters_; }
  const Declarations& parameters() const { return parameters_; }
  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  void note(std::string note) { notes_.push_back(std::move(note)); }
  // Keeps the first, for Data::unfit.
  void note_unfit(std::optional<Error> error) {
    if (!unfit_) unfit_ = std::move(error);
  }

  // Gives a predictor its fixed columns, and declares a beta for each that has no association, and
  // EXNEX's mu. Refuses collinear columns. Also scales the priors of its random effects. To be
  // called once for every predictor. With exnex(), `fixed` has an implicit intercept.
  DeclaredPredictor declare_coefficients(int outcome, int predictor, Coding fixed,
                                         const PredictorSample& sample);
  // Centres the predictor's intercept or mu, if it has one: by the terms that
  // declare_coefficients() returned, and any that the outcome adds.
  void centre_intercept(int outcome, int predictor, Centring centring);

  // Per grouping and effect.
  const std::vector<std::vector<EffectScale>>& effect_scales() const { return effect_scales_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<std::string>& notes() const { return notes_; }
  const std::optional<Error>& unfit() const { return unfit_; }

 private:
  // A random part on the rows of a sample.
  struct PartSample {
    Coding::Matrix columns;
    std::vector<int32_t> levels;
    std::span<EffectScale> scales;
    bool has_intercept;
  };
  struct Noise {
    double sd;
    double freedom;  // rows, less the random effects that were needed
  };

  void note_knots(const std::string& predictor, const Coding& coding);
  int declare_intercept(Name name, Predictor& predictor);
  std::vector<int32_t> level_codes(int outcome, int grouping, const Frame& frame) const;
  // Warns if the data say little of the part's effects.
  void review_part(int outcome, int predictor, const RandomPart& part,
                   const Coding::Matrix& columns, const Rows& rows);
  // Per row of the sample; -1 where its working response says nothing.
  std::vector<int32_t> levels_of(int outcome, int grouping, const PredictorSample& sample) const;
  // Checks the predictor's random parts, and sets the units of their effects.
  std::vector<PartSample> sample_parts(int outcome, int predictor, const PredictorSample& sample);
  // Sets their starts. `known` of the rows have a working response.
  static Noise scale_effects(std::span<const PartSample> parts, const PredictorSample& sample,
                             std::span<double> residuals, double known);

  Structure& structure_;
  const Data& data_;
  const int threads_;
  Declarations parameters_;
  std::vector<std::vector<EffectScale>> effect_scales_;
  std::vector<std::string> warnings_;
  std::vector<std::string> notes_;
  std::optional<Error> unfit_;
};

}  // namespace tenon
