#include "report/chain_parts.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "numeric/parallel.hpp"
#include "posterior/chain_warnings.hpp"
#include "posterior/diagnostics.hpp"
#include "report/common_parts.hpp"

namespace tenon {
namespace {

constexpr int kLagsShown = 100;

struct Closer {
  double sd, mcse_mean, mcse_sd;
  std::vector<double> mcse_quantiles;
  double ess_mean, ess_simple, lag1;
};

Closer look_closer(std::span<const double> draws, int chains,
                   std::span<const double> probabilities) {
  const ChainDiagnostics d(draws, chains);
  const std::vector<double> rho = autocorrelations(draws, chains, 1);
  return {d.sd(),
          d.mcse_mean(),
          d.mcse_sd(),
          cells<double>(probabilities, [&](double p) { return d.mcse_quantile(p); }),
          d.ess_mean(),
          simple_ess(draws, chains),
          rho.size() > 1 ? rho[1] : kUndefined};
}

ResultTable diagnostics_table(const Fit& fit, std::span<const Quantity> quantities,
                              std::span<const double> probabilities) {
  std::vector<Closer> rows(quantities.size());
  parallel_for(static_cast<int>(rows.size()), threads_for_summaries(fit, rows.size()),
               [&](int k, int /*thread*/) {
                 rows[k] = look_closer(quantities[k].draws(fit), fit.options.chains, probabilities);
               });
  ResultTable table;
  table.add_text("name", cells<std::string>(quantities, &Quantity::name));
  table.scale = cells<double>(rows, &Closer::sd);
  const auto add = [&](const std::string& name, Style style, auto field) {
    table.add_numbers(name, style, cells<double>(rows, field));
  };
  add("mcse_mean", Style::estimate, &Closer::mcse_mean);
  add("mcse_sd", Style::estimate, &Closer::mcse_sd);
  for (size_t k = 0; k < probabilities.size(); ++k) {
    add("mcse_" + quantile_name(probabilities[k]), Style::estimate,
        [k](const Closer& row) { return row.mcse_quantiles[k]; });
  }
  add("ess_mean", Style::count, &Closer::ess_mean);
  add("ess_simple", Style::count, &Closer::ess_simple);
  add("lag1", Style::hundredths, &Closer::lag1);
  return table;
}

// A column for each quantity, of some function of its draws.
template <typename Function>
void add_series(ResultTable& table, const Fit& fit, std::span<const Quantity> quantities,
                Style style, Function function) {
  std::set<std::string_view> names;  // a quantity may be asked for twice
  for (const Quantity& quantity : quantities) {
    if (!names.insert(quantity.name()).second) continue;
    table.add_numbers(quantity.name(), style, function(quantity.draws(fit)));
  }
}

ResultTable autocorrelation_table(const Fit& fit, std::span<const Quantity> quantities) {
  std::vector<double> lags(std::min(kLagsShown + 1, fit.options.draws));
  std::iota(lags.begin(), lags.end(), 0);
  ResultTable table;
  table.add_numbers("lag", Style::count, std::move(lags));
  add_series(table, fit, quantities, Style::thousandths, [&](const std::vector<double>& draws) {
    return autocorrelations(draws, fit.options.chains, kLagsShown);
  });
  return table;
}

ResultTable running_mean_table(const Fit& fit, std::span<const Quantity> quantities) {
  ResultTable table = numbered_draws(fit.draws().values);
  add_series(table, fit, quantities, Style::estimate, [&](std::vector<double> draws) {
    for (size_t start = 0; start < draws.size(); start += fit.options.draws) {
      const std::span chain = std::span(draws).subspan(start, fit.options.draws);
      std::ranges::copy(running_means(chain), chain.begin());
    }
    return draws;
  });
  return table;
}

template <typename Number>
double average(const std::vector<Number>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Part sampler_part(const Fit& fit) {
  ResultTable table;
  const auto add = [&](const char* name, Style style, auto field) {
    table.add_numbers(name, style, cells<double>(fit.chains, field));
  };
  using Chain = const ChainRecord&;
  add("chain", Style::count, [&](Chain chain) { return 1 + (&chain - fit.chains.data()); });
  add("step_size", Style::thousandths, &ChainRecord::step_size);
  add("accept", Style::thousandths, [](Chain chain) { return average(chain.accept); });
  add("gradients", Style::hundredths, [](Chain chain) { return average(chain.gradients); });
  add("tree_depth", Style::hundredths, [](Chain chain) { return average(chain.tree_depth); });
  add("at_max_depth", Style::count, [&](Chain chain) {
    return chain.tree_depth.empty() ? kUndefined : trees_at_limit(chain, fit.options.max_depth);
  });
  add("divergences", Style::count,
      [](Chain chain) { return chain.divergent.empty() ? kUndefined : divergences(chain); });
  add("e_bfmi", Style::hundredths, [](Chain chain) { return energy_fraction(chain.energy); });
  return ready_part("sampler", "What the sampler did", std::move(table), Part::Shown::in_json);
}

ResultTable transition_table(const Fit& fit) {
  ResultTable table = numbered_draws(fit.draws().values);
  const auto add = [&](const char* name, Style style, auto series) {
    std::vector<double>& all = table.add_numbers(name, style, {}).numbers;
    for (const ChainRecord& chain : fit.chains) {
      const size_t end = all.size() + fit.options.draws;
      all.insert(all.end(), (chain.*series).begin(), (chain.*series).end());
      all.resize(end, kUndefined);
    }
  };
  add("accept", Style::thousandths, &ChainRecord::accept);
  add("gradients", Style::count, &ChainRecord::gradients);
  add("tree_depth", Style::count, &ChainRecord::tree_depth);
  add("divergent", Style::count, &ChainRecord::divergent);
  add("energy", Style::hundredths, &ChainRecord::energy);
  return table;
}

}  // namespace

void add_chain_parts(const std::shared_ptr<const Fit>& fit, const std::vector<Quantity>& quantities,
                     const std::vector<double>& probabilities, std::vector<Part>& parts) {
  if (!is_sampled(*fit) || !fit->has_draws()) return;
  parts.push_back(optional_part("diagnostics", "Monte Carlo errors and mixing", [=] {
    return diagnostics_table(*fit, quantities, probabilities);
  }));
  parts.push_back(optional_part("autocorrelations", "Autocorrelations, averaged over chains",
                                [=] { return autocorrelation_table(*fit, quantities); }));
  parts.push_back(optional_part("running_means", "Running means",
                                [=] { return running_mean_table(*fit, quantities); }));
  if (fit->chains.empty()) return;
  parts.push_back(sampler_part(*fit));
  parts.push_back(optional_part("transitions", "What the sampler did at each draw",
                                [fit] { return transition_table(*fit); }));
}

}  // namespace tenon
