// A likelihood as data. A sheet is a set of rows and of columns computed from one another, as in a
// spreadsheet; the log likelihood is a weighted sum of some of the columns. Families and hazards
// write sheets, and the engines evaluate and differentiate them without knowing what they mean.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "family/row_function.hpp"

namespace tenon {

// A linear predictor on a set of rows. Every vector has one entry per row.
struct Design {
  struct Column {
    int index;
    std::vector<double> values;
  };
  // Each row multiplies its value by the entry that its own index picks.
  struct Lookup {
    std::vector<int32_t> index;
    std::vector<double> values;
  };

  std::vector<double> offset;   // or empty, for none
  std::vector<Column> fixed;    // times coefficient[index]
  std::vector<Lookup> lookup;   // times coefficient[index[row]]: baseline intervals, cuts
  std::vector<Column> subject;  // times effect `index` of the row's subject
  std::vector<Lookup> cluster;  // times shared_effect[index[row]]
};

// A column's number within its sheet.
using ColumnId = int;

struct Sheet {
  struct Constant {
    std::vector<double> values;
  };
  // The same in every row: a family's own parameter, or an association's coefficient.
  struct Coefficient {
    int index;
  };
  struct Function {
    const RowFunction* function;
    std::vector<ColumnId> inputs;  // earlier columns
  };
  // The weighted sum of parts[part], over those of its rows whose owner is this row.
  struct Total {
    int part;
  };
  using Column = std::variant<Constant, Coefficient, Design, Function, Total>;

  // Per row, in any order: its subject or, in a part, its row in the enclosing sheet.
  std::vector<int32_t> owner;
  std::vector<Column> columns;
  std::vector<Sheet> parts;  // parts have no parts
  // The sheet adds up weight[row] * columns[term][row] over its rows and terms. Terms that do not
  // depend on subject effects are evaluated once for all the nodes of a quadrature.
  std::vector<ColumnId> terms;
  std::vector<double> weight;  // or empty, for ones

  int rows() const { return static_cast<int>(owner.size()); }
  ColumnId add(Column column) {
    columns.push_back(std::move(column));
    return static_cast<ColumnId>(columns.size()) - 1;
  }
};

// Rows with response ~ N(mean, sigma^2), which the engines integrate exactly.
struct GaussianSheet {
  std::vector<int32_t> owner;  // each row's subject
  std::vector<double> response;
  Design mean;
  int log_sigma;  // a coefficient
};

// Engines pad a sheet with rows of weight zero, whose designs and totals are zero and whose
// constants are those of a real row. Every function must be finite there.
struct Likelihood {
  int subjects = 0;
  std::vector<Sheet> sheets;
  std::vector<GaussianSheet> gaussian;
  // Per subject, the terms free of parameters (log y!, the Jacobian of a log-normal), so that the
  // whole is a normalised density of the responses. Gaussian sheets' log(2 pi) is not among them.
  std::vector<double> constant;
};

}  // namespace tenon
