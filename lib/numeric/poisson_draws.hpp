// Poisson variates, a vector at a time.
#pragma once

#include <span>

namespace tenon {

class Random;

void draw_poissons(std::span<const double> means, Random& random, std::span<double> counts);

// Replaces each mean by its quantile at a probability, whose normal score is given too. The sizes
// are whole packs. Past a mean of 10 an expansion serves, whose probabilities err by under 1e-4.
void take_poisson_quantiles(std::span<const double> probabilities, std::span<const double> scores,
                            std::span<double> means);

}  // namespace tenon
