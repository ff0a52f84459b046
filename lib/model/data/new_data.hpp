// Tables to predict from. They need no responses, and an outcome needs no table of its own.
#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "model/data/dataset.hpp"

namespace tenon {

struct NewDataRequest {
  struct Source {
    int table;
    bool responses;  // whether they are read, where the table has them
  };

  std::vector<Table> tables{};    // with distinct names
  std::vector<Source> sources{};  // per outcome
  // Columns, with the text that stands in all their cells.
  std::vector<std::pair<std::string, std::string>> constants{};
  double until = HUGE_VAL;  // covariates that change later keep their values
  bool lenient = false;     // whether subjects with missing values are left out, and not refused
};

// What is known of one outcome's covariates.
struct Coverage {
  // If not, a longitudinal outcome's history holds every row that was given, at no time.
  bool timed = true;
  std::vector<char> complete{};  // per subject: whether it can be predicted
  std::vector<double> start{};   // per subject: its first visit or its entry; 0 if it has none
};

struct NewData {
  // Each outcome's frame has the rows with a response. Each has a history of all its covariates,
  // from all rows. Without a `subject` key, every row of a table is a subject.
  Dataset dataset;
  std::vector<Coverage> coverage;
};

NewData load_new_data(Spec spec, const NewDataRequest& request);

}  // namespace tenon
