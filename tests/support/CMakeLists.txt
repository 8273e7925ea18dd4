add_library(gridq_test_support STATIC
  browser.cpp browser_session.cpp errexit.cpp main.cpp sandbox.cpp)
add_library(gridq::test_support ALIAS gridq_test_support)
set(root "${PROJECT_BINARY_DIR}/include/tests")
file(MAKE_DIRECTORY "${root}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/tests" "${root}/tests" SYMBOLIC)
target_include_directories(gridq_test_support PUBLIC "${root}")
target_link_libraries(gridq_test_support PUBLIC gridq::agents GTest::gmock)
target_link_libraries(gridq_test_support PRIVATE gridq_test_headers)
target_precompile_headers(gridq_test_support REUSE_FROM gridq_test_headers)
target_compile_definitions(gridq_test_support PRIVATE
  GRIDQ_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" GRIDQ_SOURCES="${PROJECT_SOURCE_DIR}")

add_subdirectory(fake)
