find_package(Boost REQUIRED)
find_package(CHOLMOD REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(tomlplusplus REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# What every layer is compiled with.
add_library(tenon_settings INTERFACE)
target_include_directories(tenon_settings INTERFACE
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(tenon_settings SYSTEM INTERFACE
  ${RANDOM123_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_compile_options(tenon_settings INTERFACE -fno-math-errno -fno-semantic-interposition)
target_compile_definitions(tenon_settings INTERFACE
  EIGEN_DONT_PARALLELIZE
  TENON_VERSION="${PROJECT_VERSION}"
  # Kernels are built for AVX-512, AVX2, NEON and plain scalars: fixed widths that divide a Pack.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_link_libraries(tenon_settings INTERFACE
  Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
  SuiteSparse::CHOLMOD tomlplusplus::tomlplusplus ${CSV_LIBRARY} ${UTF8PROC_LIBRARY})

# One folder is one layer, and may use only the layers listed after its name.
function(tenon_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.hpp)
  add_library(tenon_${name} STATIC ${sources})
  set_target_properties(tenon_${name} PROPERTIES
    LINKER_LANGUAGE CXX CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Highway has a kernel's file include itself, so a unity build must leave it alone.
  foreach(source IN LISTS sources)
    file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target.h")
    if(is_kernel)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  list(TRANSFORM ARGN PREPEND tenon_)
  target_link_libraries(tenon_${name} PUBLIC ${ARGN})
endfunction()

tenon_layer(numeric settings)
tenon_layer(table numeric)
tenon_layer(spec numeric)
tenon_layer(family numeric)
tenon_layer(model family spec table)
tenon_layer(laplace model)
tenon_layer(posterior laplace)
tenon_layer(inla posterior)
tenon_layer(mcmc posterior)
tenon_layer(compare inla mcmc)
tenon_layer(predict inla mcmc)
tenon_layer(simulate predict)
tenon_layer(report compare simulate)
# Families are alike, down to the names of their parts.
set_target_properties(tenon_family PROPERTIES UNITY_BUILD OFF)

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
# From an archive, these definitions would displace Highway's own in a host that uses it too.
if(NOT BUILD_SHARED_LIBS)
  list(FILTER api_sources EXCLUDE REGEX "instruction_sets\\.cpp$")
endif()
set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/api/tenon.map)
add_library(tenon_library ${api_sources})
add_library(tenon::tenon ALIAS tenon_library)
target_include_directories(tenon_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tenon_library PRIVATE tenon_report)
# nodelete: dlclose() would unmap OpenMP's runtime under its idle workers, and crash the host.
target_link_options(tenon_library PRIVATE
  LINKER:--version-script=${version_script} LINKER:--as-needed LINKER:-z,nodelete)
set_target_properties(tenon_library PROPERTIES
  OUTPUT_NAME tenon VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${version_script})
if(NOT BUILD_SHARED_LIBS)
  include(../pkgconfig/cmake/static.cmake)
endif()

# Its loops over a subject's few effects must be unrolled, and not turned into library calls.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(laplace/kernel/block_density.cpp PROPERTIES
    COMPILE_OPTIONS "-fpeel-loops;-fno-tree-loop-distribute-patterns")
endif()
