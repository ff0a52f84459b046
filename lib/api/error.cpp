#include "numeric/error.hpp"

#include <fmt/core.h>

#include <new>
#include <stdexcept>
#include <string>

#include "api/guard.hpp"

struct tenon_error {
  tenon_status status;
  std::string message;
  std::string table{};
  std::string row{};
  std::string column{};
  std::string key{};
  std::string position{};
};

namespace tenon::api {
namespace {

static_assert(static_cast<tenon_status>(Status::invalid_argument) == TENON_INVALID_ARGUMENT &&
              static_cast<tenon_status>(Status::file) == TENON_FILE_ERROR &&
              static_cast<tenon_status>(Status::internal) == TENON_INTERNAL);

// Handed out when not even an error can be allocated. Its text is short enough to need no memory.
tenon_error* out_of_memory() {
  static tenon_error shared{TENON_OUT_OF_MEMORY, "out of memory"};
  return &shared;
}

std::string count_text(int64_t count) { return count > 0 ? std::to_string(count) : ""; }

tenon_error* describe_failure() {
  try {
    throw;
  } catch (const Error& error) {
    const Place& place = error.place();
    return new tenon_error{static_cast<tenon_status>(error.status()),
                           error.what(),
                           place.table,
                           count_text(place.row),
                           place.column,
                           place.key,
                           count_text(place.position)};
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const std::exception& error) {
    return new tenon_error{TENON_INTERNAL, fmt::format("internal error: {}", error.what())};
  } catch (...) {
    return new tenon_error{TENON_INTERNAL, "internal error"};
  }
}

}  // namespace

tenon_status report_failure(tenon_error** error) noexcept {
  tenon_error* failure = nullptr;
  try {
    failure = describe_failure();
  } catch (...) {
    failure = out_of_memory();
  }
  const tenon_status status = failure->status;
  if (error != nullptr) {
    *error = failure;
  } else {
    tenon_error_free(failure);
  }
  return status;
}

void refuse(std::string_view message) {
  throw Error(Status::invalid_argument, std::string(message));
}

void refuse_null(const char* argument) { refuse(fmt::format("{} must not be NULL", argument)); }

void require_count(int64_t count, const char* argument) {
  if (count < 0) refuse(fmt::format("{} cannot have {} elements", argument, count));
}

}  // namespace tenon::api

const char* tenon_version(void) { return TENON_VERSION; }

tenon_status tenon_error_status(const tenon_error* error) {
  return error != nullptr ? error->status : TENON_OK;
}

const char* tenon_error_message(const tenon_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}

const char* tenon_error_place(const tenon_error* error, const char* field) {
  if (error == nullptr || field == nullptr) return "";
  const std::string_view name = field;
  if (name == "table") return error->table.c_str();
  if (name == "row") return error->row.c_str();
  if (name == "column") return error->column.c_str();
  if (name == "key") return error->key.c_str();
  return name == "position" ? error->position.c_str() : "";
}

void tenon_error_free(tenon_error* error) {
  if (error != tenon::api::out_of_memory()) delete error;
}
