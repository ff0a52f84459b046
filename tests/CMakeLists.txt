find_package(cmocka CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

add_library(tenon_test_support STATIC support/test.cpp)
target_include_directories(tenon_test_support PUBLIC .)
target_compile_definitions(tenon_test_support PUBLIC TENON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(tenon_test_support PUBLIC -O1)
target_link_libraries(tenon_test_support PUBLIC tenon_numeric cmocka rapidcheck)

# tests/unit/LAYER/NAME.cpp becomes the program and the test unit_LAYER_NAME.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*/*.cpp)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME layer)
  add_executable(unit_${layer}_${name} ${source})
  target_link_libraries(unit_${layer}_${name} PRIVATE tenon_test_support tenon_${layer})
  add_test(NAME unit_${layer}_${name} COMMAND unit_${layer}_${name})
endforeach()

# tests/api/NAME.c becomes api_NAME, which sees only tenon.h and the shared library.
find_package(Threads REQUIRED)
file(GLOB api_support CONFIGURE_DEPENDS support/*.c)
add_library(tenon_api_support STATIC ${api_support})
target_include_directories(tenon_api_support PUBLIC .)
target_link_libraries(tenon_api_support PUBLIC tenon::tenon cmocka Threads::Threads m)
file(GLOB api_tests CONFIGURE_DEPENDS api/*.c)
foreach(source IN LISTS api_tests)
  cmake_path(GET source STEM name)
  add_executable(api_${name} ${source})
  target_link_libraries(api_${name} PRIVATE tenon_api_support)
  add_test(NAME api_${name} COMMAND api_${name})
endforeach()

add_executable(bench_steps bench/steps.c)
target_link_libraries(bench_steps PRIVATE tenon::tenon)
add_executable(bench_evaluation bench/evaluation.cpp)
target_link_libraries(bench_evaluation PRIVATE tenon_mcmc)

# tests/FOLDER/NAME.py becomes FOLDER_NAME.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS checks/*.py cli/*.py reference/*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET folder FILENAME kind)
  add_test(NAME ${kind}_${name} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(${kind}_${name} PROPERTIES ENVIRONMENT
    "TENON_BUILD_DIR=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support")
endforeach()

add_subdirectory(calibration)

option(TENON_BUILD_FUZZERS "Build the libFuzzer targets, which need Clang" OFF)
if(TENON_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
