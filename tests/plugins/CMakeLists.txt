gridq_test(plugins_test system FILES *.cpp RUNS ${programs})
target_compile_definitions(plugins_test PRIVATE
  GRIDQ_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}/libraries")

add_subdirectory(libraries)
