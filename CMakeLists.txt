cmake_minimum_required(VERSION 3.25)
project(gridq VERSION 0.1.0 LANGUAGES C CXX)  # Cap'n Proto's package probes with the C compiler.

option(GRIDQ_TESTS "Build the tests and benchmarks" ON)
option(GRIDQ_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GRIDQ_FUZZ "Build for libFuzzer, which takes Clang" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Embed.cmake)

add_subdirectory(messages)
add_subdirectory(agents)
add_subdirectory(planner)
add_subdirectory(broker)
add_subdirectory(router)
add_subdirectory(resource)
add_subdirectory(plugins)
add_subdirectory(sim)
add_subdirectory(live)
add_subdirectory(report)
add_subdirectory(cli)

if(GRIDQ_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
