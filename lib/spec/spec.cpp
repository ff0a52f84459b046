#include "spec/spec.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "numeric/text_file.hpp"
#include "spec/limits.hpp"
#include "spec/model_file.hpp"

namespace tenon {

const PredictorSpec* OutcomeSpec::find(PredictorSpec::Role role) const {
  for (const PredictorSpec& predictor : predictors) {
    if (predictor.role == role) return &predictor;
  }
  return nullptr;
}

Error OutcomeSpec::error(std::string_view key, std::string_view message) const {
  return key_error(fmt::format("outcome.{}.{}", name, key), message);
}

Spec Spec::from_text(std::string text, std::string directory) {
  Spec spec = read_model_file(text);
  spec.text = std::move(text);
  spec.directory = std::move(directory);
  check_consistency(spec);
  return spec;
}

Spec Spec::from_file(const std::string& path) {
  return from_text(read_file(path, kMaxModelFileBytes), std::filesystem::path(path).parent_path());
}

int Spec::outcome_index(std::string_view name) const {
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].name == name) return static_cast<int>(i);
  }
  return -1;
}

std::string Spec::data_path(const OutcomeSpec& outcome) const {
  return std::filesystem::path(directory) / outcome.data;
}

Error key_error(std::string key, std::string_view message) {
  const std::string text = fmt::format("{}: {}", key, message);
  return Error(Status::invalid_model, text, {.key = std::move(key)});
}

}  // namespace tenon
