// What the handles of tenon.h hold.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "api/output_file.hpp"
#include "compare/comparison.hpp"
#include "numeric/progress.hpp"
#include "posterior/fit.hpp"
#include "report/report.hpp"
#include "table/table.hpp"
#include "tenon.h"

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

// The defaults, for NULL.
tenon_options or_defaults(const tenon_options* options);

}  // namespace tenon::api

struct tenon_options {
  tenon::FitOptions fit;
  tenon::ReportOptions report;
  tenon::Progress progress;
};

struct tenon_table {
  tenon::Table table;
  std::vector<int32_t> types{};  // per column, which an empty one cannot tell by itself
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
