cmake_minimum_required(VERSION 3.25)
project(tenon VERSION 1.0.0 LANGUAGES C CXX
  DESCRIPTION "Bayesian longitudinal, survival, joint and basket-trial models by INLA and MCMC")

option(TENON_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TENON_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TENON_WARNINGS_AS_ERRORS})
add_compile_options(-Wall -Wextra -Wpedantic)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/pkgconfig/cmake")
add_subdirectory(lib)
if(TENON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
