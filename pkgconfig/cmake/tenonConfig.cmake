# Defines tenon::tenon. It needs no other package: tenon.h includes only <stdint.h>.
include("${CMAKE_CURRENT_LIST_DIR}/tenonTargets.cmake")
