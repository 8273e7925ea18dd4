gridq_test(services_test unit
  SOURCES
    faults_test.cpp
    manager_test.cpp
    rescheduler_test.cpp
    scheduler_test.cpp
    service_grid.cpp
  USES gridq::fake_grid gridq::services gridq::service_sim)

gridq_test(live_services_test system
  SOURCES
    file_test.cpp
    live_test.cpp
    study_test.cpp
  USES gridq::service_cli)
add_dependencies(live_services_test gridq gridq-sim)
