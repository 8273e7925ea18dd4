gridq_test(plugins_test system
  SOURCES
    plugins_test.cpp)
target_compile_definitions(plugins_test PRIVATE
  GRIDQ_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}/libraries")
add_dependencies(plugins_test gridq gridq-sim)

add_subdirectory(libraries)
