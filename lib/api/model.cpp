#include "model/model.hpp"

#include <utility>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "api/options.hpp"
#include "numeric/parallel.hpp"
#include "posterior/catalogue.hpp"

namespace tenon::api {
namespace {

int threads_for(const tenon_options* options, const InputFiles& inputs) {
  return resolve_threads(options_for(options, inputs).fit.threads);
}

tenon_model build(Spec spec, const std::vector<Table>& tables, const tenon_options* options,
                  InputFiles inputs) {
  if (tables.empty()) add_data_files(inputs, spec);
  auto model = std::make_shared<const Model>(std::move(spec), tables, threads_for(options, inputs));
  if (const std::optional<Error>& unfit = model->data().unfit) throw *unfit;
  const Catalogue checks_the_named_quantities(*model);
  return {std::move(model), std::move(inputs)};
}

}  // namespace

void add_data_files(InputFiles& inputs, const Spec& spec) {
  for (const OutcomeSpec& outcome : spec.outcomes) add_input(inputs, spec.data_path(outcome));
}

}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_model_read(const char* path, const tenon_table* const* tables, int64_t count,
                              const tenon_options* options, tenon_model** model,
                              tenon_error** error) {
  return create(model, error, [&] {
    InputFiles inputs;
    add_input(inputs, required_text(path, "path"));
    const std::vector<Table> given = model_tables(tables, count, inputs);
    return build(Spec::from_file(path), given, options, std::move(inputs));
  });
}

tenon_status tenon_model_parse(const char* text, const tenon_table* const* tables, int64_t count,
                               const tenon_options* options, tenon_model** model,
                               tenon_error** error) {
  return create(model, error, [&] {
    InputFiles inputs;
    const std::vector<Table> given = model_tables(tables, count, inputs);
    return build(Spec::from_text(required_text(text, "text")), given, options, std::move(inputs));
  });
}

tenon_status tenon_model_rebuild(const tenon_model* model, const tenon_table* const* tables,
                                 int64_t count, const tenon_options* options, tenon_model** rebuilt,
                                 tenon_error** error) {
  return create(rebuilt, error, [&] {
    const Structure& structure = *required(model, "model").model->structure();
    if (count == 0) refuse("rebuilding a model needs at least one table");
    InputFiles inputs = model->inputs;
    const std::vector<Table> given = model_tables(tables, count, inputs);
    const int threads = threads_for(options, inputs);
    return tenon_model{std::make_shared<const Model>(structure, given, threads), std::move(inputs)};
  });
}

void tenon_model_free(tenon_model* model) { delete model; }
