add_executable(gridq-sim
  comparison.cpp
  experiment.cpp
  findings.cpp
  jobs_csv.cpp
  learned_files.cpp
  main.cpp
  on_grid.cpp
  out_folder.cpp
  recorder.cpp
  replay/recording.cpp
  replay/replay.cpp
  replay/twin_config.cpp
  report_page.cpp
  resource_names.cpp
  runner.cpp
  sim_verb.cpp
  sweep.cpp
  timeline.cpp)
target_compile_definitions(gridq-sim PRIVATE GRIDQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(gridq-sim PRIVATE gridq::cli gridq::grid_client gridq::plugins gridq::sim
  tomlplusplus::tomlplusplus)
