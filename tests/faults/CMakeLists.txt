add_library(gridq_storm STATIC audit.cpp meddler.cpp pool_storm.cpp storm.cpp)
target_link_libraries(gridq_storm PUBLIC gridq::fake_grid)

add_executable(storms main.cpp)
target_link_libraries(storms PRIVATE gridq_storm)
set_target_properties(storms PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_test(NAME Storm.SixHundredSeeds COMMAND storms 1 600)

gridq_test(storm_test unit FILES storm_test.cpp USES gridq_storm)
