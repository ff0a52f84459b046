// The user's limits on how far two fits may differ. There are none by default.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

struct ComparedRow;

struct Tolerances {
  // Zero sets no limit.
  double scaled = 0;  // on the scaled difference of means
  double mcse = 0;    // on the difference of means, in MCSEs
  double sd = 0;      // on the distance of the ratio of sds from 1
  double cdf = 0;     // on the largest gap between the distribution functions

  // A number, which is `scaled`; or pairs, as in "scaled=0.1,cdf=0.05".
  static Tolerances parse(std::string_view text);
};

struct Verdict {
  // "none" without a tolerance; "within"; "exceeded"; or "inconclusive", where chains failed or a
  // limit had nothing to measure.
  std::string outcome = "none";
  std::vector<std::string> sentences;
};

Verdict judge(const Tolerances& tolerances, std::span<const ComparedRow> rows, bool chains_failed);

}  // namespace tenon
