// Self-registering cmocka tests for the C++ layers. A program's first argument filters by name.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tenon::test {

using Body = void (*)();
bool add(const char* name, Body body) noexcept;

void check(bool holds, std::string_view what, const char* file, int line);
void check_near(double actual, double expected, double tolerance, std::string_view what,
                const char* file, int line);
// `action` must throw a tenon::Error whose message holds every fragment.
void check_error(const std::function<void()>& action,
                 std::initializer_list<std::string_view> fragments, const char* file, int line);

// A path below the project's root, as in source_path("tests/data/pbc/model.toml").
std::string source_path(std::string_view relative);

}  // namespace tenon::test

#define TEST(name)                                                   \
  static void name();                                                \
  static const bool name##_added = ::tenon::test::add(#name, &name); \
  static void name()
#define CHECK(...) ::tenon::test::check(bool(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_NEAR(actual, expected, tolerance) \
  ::tenon::test::check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define CHECK_ERROR(statement, ...) \
  ::tenon::test::check_error([&] { statement; }, {__VA_ARGS__}, __FILE__, __LINE__)
