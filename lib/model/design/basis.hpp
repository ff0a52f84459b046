// The bases of ns(), bs() and poly(), equal to R's.
#pragma once

#include <span>
#include <vector>

#include "model/design/coding_state.hpp"
#include "spec/calls.hpp"

namespace tenon {

// Sets the variable's kind, and its knots or recurrence, from a sample of the call's argument.
void learn_basis(CodedVariable& variable, const BasisCall& call, std::vector<double> sample);

bool is_basis(const CodedVariable& variable);
int basis_size(const CodedVariable& variable);

// The functions, or their first derivatives: [function][point].
std::vector<std::vector<double>> evaluate_basis(const CodedVariable& variable,
                                                std::span<const double> x, bool derivative);

}  // namespace tenon
