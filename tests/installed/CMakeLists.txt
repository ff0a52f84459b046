# NAME.py becomes installed_NAME, which tests what `cmake --install` gives and the bindings in it.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS *.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME installed_${name} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(installed_${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "TENON_BUILD_DIR=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endforeach()
