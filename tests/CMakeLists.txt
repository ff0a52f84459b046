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
