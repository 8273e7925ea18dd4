gridq_test(live_test system
  SOURCES
    dashboard_test.cpp
    hosts_test.cpp
    jobs_test.cpp
    journal_test.cpp
    learning_test.cpp
    parts_test.cpp
    processes_test.cpp
    reliability_test.cpp
    scheduling_test.cpp
    stored_state_test.cpp
  USES gridq::live PkgConfig::ZeroMQ)
add_dependencies(live_test gridq gridq-sim)

gridq_test(containers_test system
  SOURCES
    containers_test.cpp)
add_dependencies(containers_test gridq gridq-plan)
gridq_test(history_test system
  SOURCES
    history_test.cpp
    replay_test.cpp
  USES gridq::live)
add_dependencies(history_test gridq gridq-sim)

gridq_test(slurm_test system
  SOURCES
    slurm_commands_test.cpp
    slurm_test.cpp
  USES gridq::live)
add_dependencies(slurm_test gridq)
