include(GoogleTest)

gridq_layer(test_support
  SOURCES
    support/browser.cpp
    support/sandbox.cpp
  USES gridq::agents GTest::gmock GTest::gmock_main)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "GRIDQ_PROGRAMS=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\";GRIDQ_SOURCES=\"${PROJECT_SOURCE_DIR}\"")

gridq_layer(fake_grid
  SOURCES
    support/fake_executor.cpp
    support/fake_grid.cpp
    support/fake_network.cpp
    support/fake_store.cpp
  USES gridq::broker gridq::router gridq::resource)

add_custom_target(unit_tests)

# gridq_test(NAME LABEL SOURCES file... [USES target...])
#
# LABEL is `unit` for tests that stay in their process and also run under the sanitizers, or
# `system` for tests that run the programs.
function(gridq_test name label)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "SOURCES;USES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE gridq::test_support ${test_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  # Optimising a test body takes longer than running it.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label})
  if(label STREQUAL "unit")
    add_dependencies(unit_tests ${name})
  endif()
endfunction()

add_subdirectory(messages)
add_subdirectory(agents)
add_subdirectory(learning)
add_subdirectory(broker)
add_subdirectory(router)
add_subdirectory(resource)
add_subdirectory(faults)
add_subdirectory(properties)
add_subdirectory(fuzz)
add_subdirectory(sim)
add_subdirectory(planner)
add_subdirectory(live)
add_subdirectory(services)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(plugins)
add_subdirectory(packaging)
