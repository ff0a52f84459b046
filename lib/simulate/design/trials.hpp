// Runs a design's trials, whole or in shards.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "numeric/progress.hpp"
#include "simulate/design/trial_records.hpp"

namespace tenon {

class TrialPlan;

inline constexpr int kMaxShards = 100'000;

// Part `index` of `count`, from 1: the trials whose number from 0 leaves index - 1 on division.
struct Shard {
  int index = 1;
  int count = 1;

  int size(int trials) const;
  int trial(int place) const { return place * count + index - 1; }
};

// Each trial has one thread, and a random stream that depends on the seed and its number alone.
TrialRecords run_trials(const TrialPlan& plan, Shard shard, int threads, const Progress& progress);

// The bytes of a shard's file.
std::string encode_shard(const TrialPlan& plan, Shard shard, const TrialRecords& records);

struct ShardFile {
  std::string name;  // for messages
  std::string bytes;
};
// What one run of all the trials gives. Refuses shards that are damaged, missing, doubled or of
// another design.
TrialRecords merge_shards(const TrialPlan& plan, std::span<const ShardFile> files);

}  // namespace tenon
