# What a program needs in order to be a client of a grid.
add_library(gridq_grid_client STATIC
  arrays.cpp
  data_sizes.cpp
  grid_choice.cpp
  job_options.cpp
  outcomes.cpp
  reasons.cpp
  selection.cpp)
add_library(gridq::grid_client ALIAS gridq_grid_client)
target_link_libraries(gridq_grid_client PUBLIC gridq::cli gridq::live PRIVATE gridq::plugins)

target_sources(gridq PRIVATE
  agent.cpp
  awaiting.cpp
  cancel.cpp
  check.cpp
  down.cpp
  drain.cpp
  fetch.cpp
  history.cpp
  history_train.cpp
  init.cpp
  invite.cpp
  jobs.cpp
  join.cpp
  learned.cpp
  logs.cpp
  retry.cpp
  revoke.cpp
  run.cpp
  salvage.cpp
  slurm_task.cpp
  status.cpp
  submit.cpp
  up.cpp
  wait.cpp
  why.cpp)
target_link_libraries(gridq PRIVATE gridq::grid_client gridq::plugins)

add_subdirectory(dashboard)
