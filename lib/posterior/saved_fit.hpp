// A fit as one versioned, checksummed run of bytes. docs/saved-fits.md describes the format.
#pragma once

#include <string>
#include <string_view>

#include "posterior/fit.hpp"

namespace tenon {

struct SaveOptions {
  // The columns that the model reads, the subjects' labels and any draws of their effects.
  bool keep_data = false;
};

std::string save_fit(const Fit& fit, const SaveOptions& options);

// The fit has its model only if the data were kept. `name` is what messages call the bytes.
Fit load_fit(std::string_view bytes, const std::string& name);
Fit load_fit_file(const std::string& path);

}  // namespace tenon
