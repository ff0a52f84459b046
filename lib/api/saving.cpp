// Fits that leave this process, and fits that come from another.
#include <fmt/core.h>

#include <algorithm>

#include "api/guard.hpp"
#include "api/handles.hpp"
#include "compare/elsewhere.hpp"
#include "posterior/saved_fit.hpp"

namespace tenon::api {
namespace {

tenon_fit adopt(Fit fit, const tenon_options* options, InputFiles inputs) {
  fit.options.threads = options_for(options, inputs).fit.threads;
  return {std::make_shared<const Fit>(std::move(fit)), std::move(inputs)};
}

std::string bytes_of(const tenon_fit& fit, const tenon_options* options) {
  return save_fit(*fit.fit, options_for(options, fit.inputs).saving);
}

}  // namespace
}  // namespace tenon::api

using namespace tenon;
using namespace tenon::api;

tenon_status tenon_fit_import(const tenon_table* const* tables, int64_t count,
                              const tenon_options* options, tenon_fit** fit, tenon_error** error) {
  return create(fit, error, [&] {
    InputFiles inputs;
    const std::vector<Table> given = model_tables(tables, count, inputs);
    return adopt(read_elsewhere(given, options_for(options, inputs).renamings), options, inputs);
  });
}

tenon_status tenon_fit_write(const tenon_fit* fit, const tenon_options* options, const char* path,
                             tenon_error** error) {
  return guard(error, [&] {
    const tenon_fit& handle = required(fit, "fit");
    check_output(required_text(path, "path"), handle.inputs);
    write_output(path, bytes_of(handle, options));
  });
}

tenon_status tenon_fit_read(const char* path, const tenon_options* options, tenon_fit** fit,
                            tenon_error** error) {
  return create(fit, error, [&] {
    InputFiles inputs;
    add_input(inputs, required_text(path, "path"));
    return adopt(load_fit_file(path), options, std::move(inputs));
  });
}

tenon_status tenon_fit_encode(const tenon_fit* fit, const tenon_options* options, void* bytes,
                              int64_t capacity, int64_t* size, tenon_error** error) {
  return guard(error, [&] {
    const std::span<char> room = required_array(static_cast<char*>(bytes), capacity, "bytes");
    required(size, "size");
    const std::string saved = bytes_of(required(fit, "fit"), options);
    if (bytes != nullptr) {
      if (saved.size() > room.size()) {
        refuse(fmt::format("the fit takes {} bytes, but there is room for only {}", saved.size(),
                           capacity));
      }
      std::copy(saved.begin(), saved.end(), room.begin());
    }
    *size = std::ssize(saved);
  });
}

tenon_status tenon_fit_decode(const void* bytes, int64_t size, const tenon_options* options,
                              tenon_fit** fit, tenon_error** error) {
  return create(fit, error, [&] {
    const std::span<const char> saved =
        required_array(static_cast<const char*>(bytes), size, "bytes");
    return adopt(load_fit({saved.data(), saved.size()}, "the buffer"), options, {});
  });
}
