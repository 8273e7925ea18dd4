set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")

add_executable(bench-bare bare.cpp)
target_link_libraries(bench-bare PRIVATE gridq::sim)

add_executable(bench-hosting hosting.cpp)
target_link_libraries(bench-hosting PRIVATE gridq::sim)

add_executable(bench-submitters submitters.cpp)
target_link_libraries(bench-submitters PRIVATE gridq::client)

add_executable(policies-cost policies_cost.cpp)
target_link_libraries(policies-cost PRIVATE gridq::broker gridq::test_support)

add_executable(bench-queue-filler queue_filler.cpp)
target_link_libraries(bench-queue-filler PRIVATE gridq::client)

add_executable(bench-null-resources null_resources.cpp)
target_link_libraries(bench-null-resources PRIVATE gridq::client)
