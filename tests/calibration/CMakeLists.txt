find_package(CLI11 REQUIRED)

add_executable(calibrate main.cpp replicate.cpp tally.cpp)
target_compile_definitions(calibrate PRIVATE TENON_KINDS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/kinds")
target_compile_options(calibrate PRIVATE -O1)
target_link_libraries(calibrate PRIVATE tenon_simulate CLI11::CLI11)

add_test(NAME calibration_slice COMMAND calibrate --data-sets 100 --scales 1 --threads 1)
