# The layers that read users' bytes tell libFuzzer which branches they take.
foreach(layer spec table)
  target_compile_options(tenon_${layer} PRIVATE
    -fsanitize=fuzzer-no-link,alignment,null,pointer-overflow)
endforeach()
foreach(layer model posterior)
  target_compile_options(tenon_${layer} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()

add_custom_target(fuzzers)
function(tenon_fuzzer name layer)
  add_executable(fuzz_${name} ${name}.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE TENON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE tenon_${layer})
  add_test(NAME fuzz_${name} COMMAND tests/fuzz/run.sh ${name} -runs=0
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

tenon_fuzzer(formulas model)
tenon_fuzzer(priors model)
tenon_fuzzer(quantities posterior)
tenon_fuzzer(saved_fits posterior)
tenon_fuzzer(tables table)
