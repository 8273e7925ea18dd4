add_library(gridq_fuzz_targets STATIC frames.cpp parsers.cpp requests.cpp)
target_compile_options(gridq_fuzz_targets PRIVATE -O0)
target_link_libraries(gridq_fuzz_targets PUBLIC gridq::fake_grid gridq::test_support
  gridq::client gridq::planner_formats gridq::sim)

gridq_test(fuzz_seeds_test system FILES seeds_test.cpp USES gridq_fuzz_targets)

# Always compiled, so that it is linted and cannot rot. Only Clang can link it.
add_library(gridq_fuzz_main OBJECT main.cpp)
target_link_libraries(gridq_fuzz_main PUBLIC gridq_fuzz_targets)
if(GRIDQ_FUZZ)
  add_executable(fuzzer $<TARGET_OBJECTS:gridq_fuzz_main>)
  target_link_libraries(fuzzer PRIVATE -fsanitize=fuzzer gridq_fuzz_targets)
endif()
