target_sources(gridq PRIVATE
  agent.cpp
  arrays.cpp
  awaiting.cpp
  cancel.cpp
  check.cpp
  down.cpp
  drain.cpp
  fetch.cpp
  grid_choice.cpp
  init.cpp
  invite.cpp
  job_options.cpp
  jobs.cpp
  join.cpp
  learned.cpp
  logs.cpp
  outcomes.cpp
  retry.cpp
  revoke.cpp
  run.cpp
  selection.cpp
  status.cpp
  submit.cpp
  up.cpp
  wait.cpp
  why.cpp)
target_link_libraries(gridq PRIVATE gridq::live)
