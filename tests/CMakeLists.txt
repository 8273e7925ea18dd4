include(GoogleTest)

# Optimising a test takes longer than running it.
gridq_headers(gridq_test_headers OPTIONS -O0 ALSO <gmock/gmock.h>)
target_link_libraries(gridq_test_headers PRIVATE GTest::gmock)

add_subdirectory(support)
add_custom_target(unit_tests)

# gridq_test(NAME LABEL [USES target...] [RUNS program...] FILES pattern...)
#
# LABEL is `unit` for tests that stay in their process and also run under the sanitizers, or
# `system` for tests that run the programs.
function(gridq_test name label)
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "" "USES;RUNS;FILES")
  file(GLOB sources CONFIGURE_DEPENDS ${_FILES})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE gridq_test_headers gridq::test_support ${_USES})
  target_precompile_headers(${name} REUSE_FROM gridq_test_headers)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests" UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label})
  if(_RUNS)
    add_dependencies(${name} ${_RUNS})
  endif()
  if(label STREQUAL "unit")
    add_dependencies(unit_tests ${name})
  endif()
endfunction()

set(programs gridq gridq-plan gridq-sim)
gridq_test(support_test unit FILES support/*_test.cpp)
gridq_test(messages_test unit FILES messages/*.cpp USES gridq::schemas rapidcheck)
gridq_test(base_test unit FILES base/*.cpp USES gridq::live rapidcheck)
gridq_test(agents_test unit FILES agents/*.cpp)
gridq_test(router_test unit FILES router/*.cpp USES gridq::fake_grid rapidcheck)
gridq_test(history_test unit FILES history/*.cpp USES gridq::history)
gridq_test(planner_test unit FILES planner/*.cpp
  USES gridq::planner_formats gridq::solver rapidcheck)
gridq_test(broker_test unit FILES broker/*.cpp USES gridq::fake_grid)
gridq_test(resource_test unit FILES resource/*.cpp USES gridq::fake_grid)
gridq_test(services_test unit FILES services/*.cpp USES gridq::fake_grid gridq::services)
gridq_test(services_system_test system FILES services/system/*.cpp USES gridq::services
  RUNS ${programs})
gridq_test(live_test system FILES live/*.cpp USES gridq::client PkgConfig::ZeroMQ RUNS ${programs})
foreach(mock all_on_nfs slow_disk)
  add_library(${mock} MODULE live/mocks/${mock}.cpp)
  set_target_properties(${mock} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_dependencies(live_test ${mock})
endforeach()
gridq_test(executors_test system FILES live/executors/*.cpp USES gridq::live RUNS ${programs})
add_dependencies(executors_test slow_disk)
gridq_test(client_test system FILES client/*.cpp RUNS ${programs})
gridq_test(web_test system FILES web/*.cpp USES gridq::web RUNS ${programs})
gridq_test(sim_test unit FILES sim/*.cpp USES gridq::sim ZLIB::ZLIB)
gridq_test(sim_system_test system FILES sim/system/*.cpp USES gridq::sim RUNS ${programs})
gridq_test(cli_test system FILES cli/*.cpp RUNS ${programs})
gridq_test(docs_test system FILES docs/*.cpp RUNS ${programs})
gridq_test(packaging_test system FILES packaging/*.cpp RUNS installables gridq-launcher)
target_compile_definitions(packaging_test PRIVATE GRIDQ_BUILD="${PROJECT_BINARY_DIR}")

add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(plugins)
