find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tenon_program ${sources})
target_link_libraries(tenon_program PRIVATE tenon::tenon CLI11::CLI11)
set_target_properties(tenon_program PROPERTIES
  OUTPUT_NAME tenon RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
