// A proportional hazard along many steps of time, at all the draws.
//
// Between breaks its logarithm is a polynomial in time, plus a multiple of log time under a Weibull
// baseline. So the model's designs are read at a few points of each piece, and the steps follow by
// interpolation: in closed form where the hazard's own sheets have one, and else at their nodes.
// The steps are taken in single precision, whose error is like that of the quadrature, 1e-6.
#pragma once

#include <span>
#include <vector>

#include "model/event/pieces.hpp"
#include "predict/drawn_sheet.hpp"
#include "predict/hazard_kernels.hpp"

namespace tenon {

// For one thread.
class SmoothHazard {
 public:
  static bool applies(const EventPredictor& predictor);

  // The stretches follow each other from the first edge to the last. The edges ascend.
  SmoothHazard(const EventPredictor& predictor, std::span<const Stretch> stretches,
               std::span<const double> edges, SubjectInputs& inputs);

  // Reads the inputs, and stands at the first edge with a total of zero.
  void start(const InputTable& table);
  // Adds the cumulative hazard from where it stands up to this edge to the total.
  void advance(int edge);
  FloatHazard total() const;
  // Leaves zero in its place.
  void take_total(PerDraw& step);

 private:
  // What one step has of one piece; or one node of that.
  struct Part {
    int step;
    int point;  // the piece's first
    float log_weight;
    int repeats = 0;  // how many parts before it are as long, and on the same line
  };

  void add_points(const EventPredictor& predictor, const Instants& at, SubjectInputs& inputs);
  void add_lines(std::span<const Piece> cuts, std::span<const int> owners, const Instants& at);
  void add_nodes(const EventPredictor& predictor, std::span<const Piece> cuts,
                 std::span<const int> owners, const Instants& at);

  int draws_;
  size_t stride_;  // of the floats
  ExposureRule rule_;
  int points_per_piece_ = 2;
  ProductSums points_;  // per piece, the log hazard at its first point, and differences from that
  std::vector<Part> parts_;
  // Of a node, those that the piece's differences have in its log hazard. In closed form, that of
  // the one difference at the part's end, and in its rise.
  std::vector<float> shares_;
  size_t next_part_ = 0;
  bool has_ratio_ = false;
  PerDraw values_, total_, last_term_, ratio_;  // which hold floats
};

}  // namespace tenon
