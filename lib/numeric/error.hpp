// The one exception type that tenon throws; the C interface turns it into a status and a handle.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace tenon {

// The numbers are those of the C interface.
enum class Status : int32_t {
  ok = 0,
  invalid_argument = 1,  // a call's argument or option
  invalid_model = 2,     // the model file, a formula, a prior or a quantity
  invalid_data = 3,
  file = 4,
  limit = 5,
  mismatch = 6,  // fits that cannot be compared
  numerical = 7,
  cancelled = 8,
  out_of_memory = 9,
  internal = 10,
};

// Where the user's input is wrong. The message says the same in words.
struct Place {
  std::string table{};
  int64_t row = 0;  // a file's line, or a table's row, from 1; 0 if there is none
  std::string column{};
  std::string key{};     // in the model file
  int64_t position = 0;  // character in the key's formula or expression, from 1
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message, Place place = {})
      : std::runtime_error(message), status_(status), place_(std::move(place)) {}

  Status status() const { return status_; }
  const Place& place() const { return place_; }

 private:
  Status status_;
  Place place_;
};

}  // namespace tenon
