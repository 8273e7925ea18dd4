gridq_test(packaging_test system
  SOURCES
    configs_test.cpp
    install_test.cpp)
target_compile_definitions(packaging_test PRIVATE GRIDQ_BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(packaging_test installables)
