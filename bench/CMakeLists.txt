add_executable(bench-hosting hosting.cpp)
target_link_libraries(bench-hosting PRIVATE gridq::sim)
set_target_properties(bench-hosting PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
