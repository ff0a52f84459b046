// Independent tasks on OpenMP threads.
#pragma once

#include <functional>

namespace tenon {

inline constexpr int kMaxThreads = 256;

// The threads to use, at most kMaxThreads. Zero asks for OpenMP's default: OMP_NUM_THREADS, or one
// per processor.
int resolve_threads(int requested);

// Runs tasks 0, ..., count - 1, handing them out in order to at most `threads` threads, of which
// thread 0 is the caller. Tasks must not wait for each other: there may be fewer threads, and a
// thread that has come through fork() works alone. If tasks throw, later ones are not started and
// the earliest one's exception is rethrown.
void parallel_for(int count, int threads, const std::function<void(int task, int thread)>& body);

}  // namespace tenon
