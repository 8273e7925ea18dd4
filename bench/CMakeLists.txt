<<<<<<< HEAD
add_executable(bench-hosting hosting.cpp)
target_link_libraries(bench-hosting PRIVATE gridq::sim)
set_target_properties(bench-hosting PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")

=======
>>>>>>> learn
add_executable(policies-cost policies_cost.cpp)
target_link_libraries(policies-cost PRIVATE gridq::broker gridq::test_support)
set_target_properties(policies-cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
