#include "support/test.hpp"

#include <fmt/core.h>

#include <cmath>
#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "numeric/error.hpp"

extern "C" {
#include <cmocka.h>
}

namespace tenon::test {
namespace {

std::vector<CMUnitTest>& registry() {
  static std::vector<CMUnitTest> tests;
  return tests;
}

// Failures unwind as exceptions, so that destructors run before cmocka's longjmp.
bool passes(Body body) {
  try {
    body();
    return true;
  } catch (const std::exception& failure) {
    print_error("%s\n", failure.what());
    return false;
  }
}

void run(void** state) { assert_true(passes(reinterpret_cast<Body>(*state))); }

}  // namespace

bool add(const char* name, Body body) noexcept {
  registry().push_back({name, run, nullptr, nullptr, reinterpret_cast<void*>(body)});
  return true;
}

void check(bool holds, std::string_view what, const char* file, int line) {
  if (!holds) throw std::logic_error(fmt::format("{}:{}: failed: {}", file, line, what));
}

void check_near(double actual, double expected, double tolerance, std::string_view what,
                const char* file, int line) {
  if (actual == expected || std::abs(actual - expected) <= tolerance) return;
  check(false, fmt::format("{} is {}, not {} +- {}", what, actual, expected, tolerance), file,
        line);
}

void check_error(const std::function<void()>& action,
                 std::initializer_list<std::string_view> fragments, const char* file, int line) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    for (const std::string_view fragment : fragments) {
      check(message.find(fragment) != std::string_view::npos,
            fmt::format("\"{}\" lacks \"{}\"", message, fragment), file, line);
    }
    return;
  }
  check(false, "an error was expected", file, line);
}

std::string source_path(std::string_view relative) {
  return fmt::format("{}/{}", TENON_SOURCE_DIR, relative);
}

}  // namespace tenon::test

int main(int argc, char** argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const auto& tests = tenon::test::registry();
  return _cmocka_run_group_tests(argv[0], tests.data(), tests.size(), nullptr, nullptr);
}
