#include "model/model.hpp"

#include <filesystem>
#include <utility>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "posterior/catalogue.hpp"

namespace tenon::api {
namespace {

std::vector<Table> collect(const tenon_table* const* tables, int64_t count) {
  std::vector<Table> collected;
  for (const tenon_table* table : required_array(tables, count, "tables")) {
    collected.push_back(required(table, "an element of tables").table);
  }
  return collected;
}

// The host may change its working directory before it writes a result.
std::string absolute(const std::string& path) {
  std::error_code failure;
  const std::filesystem::path full = std::filesystem::absolute(path, failure);
  return failure ? path : full.string();
}

tenon_model build(Spec spec, const std::vector<Table>& tables, InputFiles inputs) {
  if (tables.empty()) {
    for (const OutcomeSpec& outcome : spec.outcomes) {
      inputs.push_back(absolute(spec.data_path(outcome)));
    }
  }
  auto model = std::make_shared<const Model>(std::move(spec), tables);
  const Catalogue checks_the_named_quantities(*model);
  return {std::move(model), std::move(inputs)};
}

}  // namespace
}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_model_read(const char* path, const tenon_table* const* tables, int64_t count,
                              tenon_model** model, tenon_error** error) {
  return create(model, error, [&] {
    const std::vector<Table> given = collect(tables, count);
    Spec spec = Spec::from_file(required_text(path, "path"));
    return build(std::move(spec), given, {absolute(path)});
  });
}

tenon_status tenon_model_parse(const char* text, const tenon_table* const* tables, int64_t count,
                               tenon_model** model, tenon_error** error) {
  return create(model, error, [&] {
    const std::vector<Table> given = collect(tables, count);
    return build(Spec::from_text(required_text(text, "text")), given, {});
  });
}

tenon_status tenon_model_rebuild(const tenon_model* model, const tenon_table* const* tables,
                                 int64_t count, tenon_model** rebuilt, tenon_error** error) {
  return create(rebuilt, error, [&] {
    const Structure& structure = *required(model, "model").model->structure();
    if (count == 0) refuse("rebuilding a model needs at least one table");
    return tenon_model{std::make_shared<const Model>(structure, collect(tables, count)),
                       model->inputs};
  });
}

tenon_status tenon_model_check_output(const tenon_model* model, const char* path,
                                      tenon_error** error) {
  return guard(error,
               [&] { check_output(required_text(path, "path"), required(model, "model").inputs); });
}

void tenon_model_free(tenon_model* model) { delete model; }
