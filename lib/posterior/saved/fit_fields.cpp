// The saved fields of a posterior, and of the tables that may come with it.
#include <algorithm>
#include <cmath>

#include "posterior/saved/contents.hpp"

namespace tenon::saved {

static void transfer(Archive& archive, Method& method) {
  transfer_name(archive, method, {{Method::inla, "inla"}, {Method::mcmc, "mcmc"}});
}

static void transfer(Archive& archive, Precision& precision) {
  auto& [ess, mcse, quantities, max_draws] = precision;
  archive("ess", ess)("mcse", mcse)("quantities", quantities)("max_draws", max_draws);
}

// The threads are for the machine that loads it to choose.
static void transfer(Archive& archive, FitOptions& options) {
  auto& [method, threads, tolerance, chains, draws, warmup, seed, target_accept, max_depth,
         keep_effects, until] = options;
  archive("method", method)("tolerance", tolerance)("chains", chains)("draws", draws);
  archive("warmup", warmup)("seed", seed)("target_accept", target_accept)("max_depth", max_depth);
  archive("keep_effects", keep_effects)("until", until);
}

static void transfer(Archive& archive, Marginal::Point& point) {
  auto& [value] = point;
  archive("value", value);
}

static void transfer(Archive& archive, Marginal::Indicator& indicator) {
  auto& [probability] = indicator;
  archive("probability", probability);
  archive.require(probability >= 0 && probability <= 1, "is not a probability");
}

template <>
Marginal::Continuous blank() {
  return {Support::real, GridDensity({}, {}, {})};
}

static void transfer(Archive& archive, Marginal::Continuous& continuous) {
  auto& [support, grid] = continuous;
  std::vector<double> nodes = grid.nodes();
  std::vector<double> log_density = grid.node_log_density();
  std::vector<double> cdf = grid.node_cdf();
  archive("support", support)("nodes", nodes)("log_density", log_density)("cdf", cdf);
  const auto is_column = [&](const std::vector<double>& values) {
    return values.size() == nodes.size() &&
           std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
  };
  archive.require(nodes.size() >= 2 && is_column(nodes) && is_column(log_density) &&
                      is_column(cdf) && std::ranges::is_sorted(nodes) &&
                      std::ranges::is_sorted(cdf),
                  "is not a density");
  grid = GridDensity(std::move(nodes), std::move(log_density), std::move(cdf));
}

// One of a marginal's forms; the fields of the others are nil. Returns whether it is this one.
template <class Form>
static int transfer_form(Archive& archive, const char* name, Marginal& marginal) {
  std::optional<Form> form;
  if (const Form* held = std::get_if<Form>(&marginal.form); held && !archive.reading())
    form = *held;
  archive(name, form);
  if (!form) return 0;
  marginal.form = std::move(*form);
  return 1;
}

static void transfer(Archive& archive, Marginal& marginal) {
  static_assert(std::variant_size_v<decltype(marginal.form)> == 3);
  const int forms = transfer_form<Marginal::Point>(archive, "point", marginal) +
                    transfer_form<Marginal::Indicator>(archive, "indicator", marginal) +
                    transfer_form<Marginal::Continuous>(archive, "continuous", marginal);
  archive.require(forms == 1, "must have one form");
}

static void transfer(Archive& archive, SamplerState& state) {
  auto& [position, metric_size, metric, sampler_words, recorder_words] = state;
  archive("position", position)("metric_size", metric_size)("metric", metric);
  archive("sampler_words", sampler_words)("recorder_words", recorder_words);
}

static void transfer(Archive& archive, ChainRecord& chain) {
  auto& [step_size, tree_depth, gradients, divergent, energy, accept, state] = chain;
  archive("step_size", step_size)("tree_depth", tree_depth)("gradients", gradients);
  archive("divergent", divergent)("energy", energy)("accept", accept)("state", state);
}

static void transfer(Archive& archive, IntegrationRecord& record) {
  auto& [optimiser_steps, subject_nodes, points, effective_points, log_marginal_likelihood, error] =
      record;
  archive("optimiser_steps", optimiser_steps)("subject_nodes", subject_nodes)("points", points);
  archive("effective_points", effective_points)("error", error);
  archive("log_marginal_likelihood", log_marginal_likelihood);
}

// The structure has the parameters; it and the draws are fields of their own.
static void transfer(Archive& archive, Fit& fit) {
  auto& [options, structure, model, parameters, marginals, draws, chains, elsewhere, integration,
         warnings, notes, seconds] = fit;
  archive("options", options)("marginals", marginals)("chains", chains);
  archive("integration", integration)("warnings", warnings)("notes", notes)("seconds", seconds);
}

static void transfer(Archive& archive, Draws& draws) {
  int variables = draws.variables();
  int chains = draws.chains();
  int length = draws.length();
  archive("variables", variables)("chains", chains)("length", length);
  archive.enter("values");
  const size_t size = archive.array(variables * draws.count());
  archive.require(std::min({variables, chains, length}) >= 0 &&
                      1.0 * variables * chains * length == static_cast<double>(size),
                  "is of the wrong size");
  if (archive.reading()) draws = Draws(variables, chains, length);
  archive.numbers({draws.of(0).data(), size});
  archive.leave();
}

static void transfer(Archive& archive, JointDraws& draws) {
  auto& [values, points, effects] = draws;
  archive("values", values)("points", points)("effects", effects);
}

static void transfer(Archive& archive, CellColumn& column) {
  auto& [name, origin, numbers, characters, offsets, decimal_mark] = column;
  std::string mark(decimal_mark != 0 ? 1 : 0, decimal_mark);
  archive("name", name)("numbers", numbers)("characters", characters)("offsets", offsets);
  archive("decimal_mark", mark);
  archive.require(mark.empty() || mark == "." || mark == ",", "has an unknown decimal mark");
  archive.require(
      !offsets.empty() && std::ranges::is_sorted(offsets) && offsets.back() == characters.size(),
      "has cells outside its text");
  decimal_mark = mark[0];
}

template <>
Table blank() {
  return Table("");
}

static void transfer(Archive& archive, Table& table) {
  Origin origin = table.origin() ? *table.origin() : Origin{};
  std::vector<CellColumn> columns;
  for (const auto& column : table.columns()) columns.push_back(*column);
  archive("name", origin.table)("is_file", origin.is_file)("lines", origin.lines);
  archive("columns", columns);
  archive.require(std::ranges::all_of(origin.lines, [](int line) { return line > 0; }),
                  "has a line before the first");
  for (const CellColumn& column : columns) {
    archive.require(column.rows() == std::ssize(origin.lines), "has columns of unequal lengths");
  }
  table =
      Table::from_cells({std::make_shared<Origin>(std::move(origin)), std::move(columns), {}, {}});
}

void transfer(Archive& archive, Contents& contents) {
  auto& [structure, fit, draws, tables] = contents;
  std::string release = TENON_VERSION;
  archive("written_by", release)("structure", structure)("fit", fit)("draws", draws);
  archive("tables", tables);
}

}  // namespace tenon::saved
