add_executable(policies-cost policies_cost.cpp)
target_link_libraries(policies-cost PRIVATE gridq::broker gridq::test_support)
set_target_properties(policies-cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
