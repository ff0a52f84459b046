// What the form of a response says about its columns.
#pragma once

#include <string>

#include "spec/formula.hpp"

namespace tenon {

// Without parentheses or I().
const Expr& bare_response(const Expr& whole);

// Whether this argument follows from the other, as n - y does in cbind(y, n - y).
bool is_remainder(const Response& response, size_t argument);

// The column that limits of censoring apply to; empty if the response can have none.
std::string limited_column(const Response& response);

// What the mean of a longitudinal response is a mean of, as in "log(bili)".
std::string response_label(const Response& response);

}  // namespace tenon
