gridq_layer(cli
  SOURCES
    common/command_line.cpp
    common/files.cpp
    common/progress_bar.cpp
    common/table.cpp
  USES gridq::agents gridq::report nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11)
target_compile_definitions(gridq_cli PRIVATE GRIDQ_VERSION="${PROJECT_VERSION}")

add_executable(gridq gridq_main.cpp)
target_link_libraries(gridq PRIVATE gridq::cli)

add_subdirectory(live)
add_subdirectory(sim)
add_subdirectory(service)
add_subdirectory(plan)
