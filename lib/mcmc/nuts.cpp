// Subtrees are built leaf by leaf and joined like the carries of a binary counter. Only their ends
// and one candidate are kept, so memory grows with the depth and not with the length.
#include "mcmc/nuts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "mcmc/kernels.hpp"

namespace tenon {
namespace {

constexpr double kUnstableError = 30;
constexpr double kDivergentError = 1000;
// Keeps sums of weights finite. Only a chain that is far from equilibrium gains so much.
constexpr double kLargestLogWeight = 600;

struct End {
  ArrayPool::Array position, momentum;
};

End end_at(const Phase& phase) { return {phase.location.position, phase.momentum}; }

// A stretch of trajectory, in the direction in which it is being extended.
struct Stretch {
  End first, last;
};

// A point drawn from a stretch in proportion to exp(-energy), and the stretch's total weight.
struct Candidate {
  Location location;
  double energy = 0;
  double weight = 0;
};

class Trajectory {
 public:
  Trajectory(Hamiltonian& system, const Location& start, const Stride& stride, Random& random)
      : system_(system),
        random_(random),
        stride_(stride),
        front_(system.with_random_momentum(start, random)),
        back_(front_),
        start_energy_(front_.energy),
        selected_{start, start_energy_, 1} {}

  // Doubles the trajectory, and returns whether it may double again.
  bool grow(bool turn_around) {
    if (turn_around) {
      std::swap(front_, back_);
      stride_ = stride_.backward();
    }
    const Stretch old{end_at(back_), end_at(front_)};
    Candidate candidate;
    if (!build_subtree(candidate)) return false;
    // Favouring the new half moves the chain further and leaves the target invariant.
    const double weight = selected_.weight + candidate.weight;
    if (chance(candidate.weight, selected_.weight)) selected_ = std::move(candidate);
    selected_.weight = weight;
    const Stretch added = std::move(pending_[0]);
    return !turns_when_joined(old, added, record_.tree_depth++);
  }

  Transition finish(Location& location) {
    location = std::move(selected_.location);
    record_.energy = selected_.energy;
    record_.accept /= record_.gradients;
    return record_;
  }

 private:
  // Adds as many leaves as the trajectory has and leaves their stretch in pending_[0]. Returns
  // false at a divergence or a U-turn among them.
  bool build_subtree(Candidate& candidate) {
    int waiting = 0;
    for (int leaf = 0; leaf < 1 << record_.tree_depth; ++leaf) {
      if (!add_leaf(candidate)) return false;
      Stretch stretch{end_at(front_), end_at(front_)};
      for (int depth = 0; leaf >> depth & 1; ++depth) {
        Stretch sibling = std::move(pending_[--waiting]);
        if (turns_when_joined(sibling, stretch, depth)) return false;
        stretch.first = std::move(sibling.first);
      }
      pending_[waiting++] = std::move(stretch);
    }
    return true;
  }

  bool add_leaf(Candidate& candidate) {
    front_ = system_.leapfrog(front_, stride_);
    ++record_.gradients;
    const double error = front_.energy - start_energy_;
    if (!(error < kUnstableError)) record_.unstable = true;
    if (!std::isfinite(error) || error > kDivergentError) {
      record_.divergent = true;
      return false;
    }
    const double weight = std::exp(std::min(-error, kLargestLogWeight));
    record_.accept += std::min(weight, 1.0);
    candidate.weight += weight;
    if (chance(weight, candidate.weight)) {
      candidate.location = front_.location;
      candidate.energy = front_.energy;
    }
    return true;
  }

  // The whole can come full circle and so hide its U-turn, which each half with one more point
  // then shows.
  bool turns_when_joined(const Stretch& earlier, const Stretch& later, int depth) const {
    return turns(earlier.first, later.last) ||
           (depth > 0 && (turns(earlier.first, later.first) || turns(earlier.last, later.last)));
  }

  bool turns(const End& first, const End& last) const {
    return makes_u_turn({first.position.data(), first.momentum.data()},
                        {last.position.data(), last.momentum.data()}, stride_, system_.packs());
  }

  bool chance(double part, double whole) {
    return part >= whole || random_.uniform() * whole < part;
  }

  Hamiltonian& system_;
  Random& random_;
  Stride stride_;  // backward while the front moves back in time
  Phase front_, back_;
  double start_energy_;
  Candidate selected_;
  Transition record_;
  std::array<Stretch, kMaxTreeDepth> pending_;  // subtrees that wait for a sibling, largest first
};

}  // namespace

Transition nuts_transition(Hamiltonian& system, Location& location, const Stride& stride,
                           int max_depth, Random& random) {
  Trajectory trajectory(system, location, stride, random);
  const uint64_t coins = random.bits();
  int depth = 0;
  while (depth < max_depth && trajectory.grow(coins >> depth & 1)) ++depth;
  return trajectory.finish(location);
}

}  // namespace tenon
