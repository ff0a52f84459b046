// A posterior: a Structure bound to Data. It is immutable, and may be read from many threads.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "family/sheet.hpp"
#include "model/bound_data.hpp"
#include "model/parameter_map.hpp"
#include "model/random_effects.hpp"
#include "model/structure.hpp"
#include "table/table.hpp"

namespace tenon {

class Model {
 public:
  // With no tables, reads the files that the outcomes name. With any, reads no file.
  explicit Model(Spec spec, std::span<const Table> tables = {}, int threads = 1);
  // On data that were loaded for the same outcomes, as when only the priors change.
  Model(Spec spec, Dataset dataset);
  // On new tables, with the structure's levels, bases, cuts and priors. Subjects and clusters are
  // those of the new tables.
  Model(const Structure& structure, std::span<const Table> tables, int threads = 1);

  // Subject effects that only Gaussian sheets read come first.
  const Likelihood& likelihood() const { return likelihood_; }
  const ParameterMap& parameter_map() const { return *parameter_map_; }
  // It has the fingerprints, the priors in words and, in its Spec, the named quantities.
  const std::shared_ptr<const Structure>& structure() const { return structure_; }
  const Data& data() const { return data_; }
  const std::vector<std::string>& warnings() const { return data_.dataset.warnings; }
  // Sentences on what was read, left out, merged or taken to mean success.
  const std::vector<std::string>& notes() const { return data_.dataset.notes; }

  RandomEffects random_effects() const { return {*structure_, &data_}; }

 private:
  void bind(Structure structure, int threads);

  std::shared_ptr<const Structure> structure_;
  Data data_;
  Likelihood likelihood_;
  std::optional<ParameterMap> parameter_map_;
};

}  // namespace tenon
