// What the handles of tenon.h hold.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "api/options.hpp"
#include "api/output_file.hpp"
#include "compare/comparison.hpp"
#include "posterior/fit.hpp"
#include "report/report.hpp"
#include "table/table.hpp"
#include "tenon.h"

namespace tenon {
struct Spec;
}

namespace tenon::api {

// Texts that a handle makes on demand and then owns. They never move.
template <typename Key>
class TextStore {
 public:
  template <typename Make>
  const std::string& get(const Key& key, Make make) const {
    const std::lock_guard lock(mutex_);
    const auto found = texts_.find(key);
    return (found != texts_.end() ? found : texts_.emplace(key, make()).first)->second;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<Key, std::string> texts_;
};

}  // namespace tenon::api

struct tenon_table {
  struct File {
    std::string path;  // as it was given
    std::string text;
  };

  tenon::Table table;            // of a file, only its name
  std::vector<int32_t> types{};  // per column, which an empty one cannot tell by itself
  std::optional<File> file{};
  tenon::api::InputFiles inputs{};
  tenon::api::TextStore<size_t> terminated{};  // per column: its cells, each ending in a zero byte
};

struct tenon_model {
  std::shared_ptr<const tenon::Model> model;
  tenon::api::InputFiles inputs;
};

struct tenon_fit {
  std::shared_ptr<const tenon::Fit> fit;
  tenon::api::InputFiles inputs;
};

struct tenon_comparison {
  tenon::Comparison comparison;
  tenon::api::InputFiles inputs;
};

struct tenon_report {
  tenon::Report report;
  tenon::api::InputFiles inputs;
  tenon::api::TextStore<std::pair<std::string, std::string>> renderings{};  // by part and format
};

namespace tenon::api {

// The tables that a call is given, each checked not to be NULL. Their files join the inputs.
std::span<const tenon_table* const> given_tables(const tenon_table* const* tables, int64_t count,
                                                 InputFiles& inputs);
// The same as a model reads them.
std::vector<Table> model_tables(const tenon_table* const* tables, int64_t count,
                                InputFiles& inputs);
// The files that the model's outcomes name.
void add_data_files(InputFiles& inputs, const Spec& spec);

}  // namespace tenon::api
