// Poisson variates, a vector at a time.
#pragma once

#include <span>

namespace tenon {

class Random;

void draw_poissons(std::span<const double> means, Random& random, std::span<double> counts);

}  // namespace tenon
