// Arithmetic on a sheet's columns. Every operation adds a column, which costs a pass over the rows:
// it suits glue and rare cases, while a hot path deserves a RowFunction of its own.
#pragma once

#include <initializer_list>
#include <vector>

#include "family/sheet.hpp"

namespace tenon {

struct Expression {
  Sheet* sheet = nullptr;
  ColumnId column = -1;
};

Expression constant(Sheet& sheet, std::vector<double> values);
Expression constant(Sheet& sheet, double value);
Expression coefficient(Sheet& sheet, int index);
Expression call(const RowFunction& function, std::initializer_list<Expression> inputs);

// Makes it one of its sheet's terms.
void add_term(Expression term);

Expression operator+(Expression a, Expression b);
Expression operator-(Expression a, Expression b);
Expression operator*(Expression a, Expression b);
Expression exp(Expression x);
Expression exp_minus(Expression x);                  // e^-x
Expression minus_log1m_exp(Expression x);            // -log(1 - e^x)
Expression log1m_exp(Expression x);                  // log(1 - e^x)
Expression log_add_exp(Expression a, Expression b);  // log(e^a + e^b)

}  // namespace tenon
