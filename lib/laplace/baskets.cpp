#include "laplace/baskets.hpp"

#include <algorithm>
#include <cmath>

namespace tenon {
namespace {

// Each lane's prior: weight * exp(-precision * b^2 / 2) / sqrt(2 pi).
struct LanePriors {
  Pack precision;
  Pack weight;

  LanePriors(const NestedDensity& density, const Natural& natural, int block) {
    constexpr BasketPrior::Basket kPadding{0, 0, 1, 0, 0};
    const BasketPrior& prior = *density.parameters().basket_prior();
    const double root = std::sqrt(natural.precision[0]);
    for (int lane = 0; lane < kBasketsPerBlock; ++lane) {
      const int subject = density.blocks().subjects[block * kLanes + lane];
      const BasketPrior::Basket& basket = subject < 0 ? kPadding : prior.baskets[subject];
      const double own_root = 1 / basket.own_sd;
      precision[lane] = natural.precision[0];
      weight[lane] = basket.exchangeable * root;
      precision[lane + kBasketsPerBlock] = own_root * own_root;
      weight[lane + kBasketsPerBlock] = (1 - basket.exchangeable) * own_root;
    }
  }

  // Returns the baskets' summed log density, and writes the lanes' shares of their baskets.
  double mix(const Pack& log_density, Pack& share) const {
    double exponent = 0;
    double product = 1;
    for (int first = 0; first < kBasketsPerBlock; ++first) {
      int high = first;
      int low = first + kBasketsPerBlock;
      if (weight[high] == 0 || (weight[low] > 0 && log_density[low] > log_density[high])) {
        std::swap(high, low);
      }
      const double lesser =
          weight[low] > 0 ? weight[low] * std::exp(log_density[low] - log_density[high]) : 0;
      const double total = weight[high] + lesser;
      share[high] = weight[high] / total;
      share[low] = lesser / total;
      exponent += log_density[high];
      product *= total;
    }
    return exponent + std::log(product);
  }
};

void add_shares(const Pack& share, const Pack& values, Pack& sum) {
  for (int lane = 0; lane < kLanes; ++lane) sum[lane] += share[lane] * values[lane];
}

}  // namespace

double sum_baskets(const NestedDensity& density, BlockInputs inputs, const Nodes& nodes,
                   NestedDensity::Workspace& workspace) {
  const SumsLayout layout(density.blocks());
  Pack* totals = workspace.sums.data();
  Pack* sums = totals + layout.size;
  std::fill_n(totals, layout.size, Pack{});
  workspace.adjoint.log_det_precision = 0;
  Nodes both = nodes;
  if (nodes.z != nullptr) both.z = nodes.z_gradient;  // holds each z twice, until overwritten

  double value = 0;
  for (int block = 0; block < density.blocks().count(); ++block) {
    const LanePriors priors(density, workspace.natural, block);
    inputs.precision = &priors.precision;
    for (int lane = 0; nodes.z != nullptr && lane < kLanes; ++lane) {
      nodes.z_gradient[block][lane] = nodes.z[block][lane % kBasketsPerBlock];
    }
    std::fill_n(sums, layout.size, Pack{});
    add_block_density(inputs, density.sites(workspace).packs.data(), both, block, block + 1, sums,
                      nullptr, workspace.scratch.data());
    Pack share;
    value += priors.mix(sums[SumsLayout::value], share);
    if (nodes.subject_values != nullptr) nodes.subject_values[block] = share;

    for (int lane = 0; lane < kBasketsPerBlock; ++lane) {
      const int own = lane + kBasketsPerBlock;
      sums[layout.precision][own] = 0;
      workspace.adjoint.log_det_precision += 0.5 * share[lane];
      if (nodes.z == nullptr) continue;
      Pack& gradient = nodes.z_gradient[block];
      gradient[lane] = share[lane] * gradient[lane] + share[own] * gradient[own];
      gradient[own] = 0;
    }
    for (int k = SumsLayout::coefficients; k < layout.size; ++k)
      add_shares(share, sums[k], totals[k]);
  }
  return value;
}

void fit_basket_sites(const NestedDensity& density, BlockInputs inputs, SiteFit how, Pack* sites,
                      NestedDensity::Workspace& workspace) {
  for (int block = 0; block < density.blocks().count(); ++block) {
    const LanePriors priors(density, workspace.natural, block);
    inputs.precision = &priors.precision;
    fit_block_sites(inputs, how, block, block + 1, sites, workspace.scratch.data());
  }
}

}  // namespace tenon
