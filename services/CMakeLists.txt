add_library(gridq_services STATIC
  analyzer.cpp
  broker_runner.cpp
  layout.cpp
  manager.cpp
  occupancy.cpp
  policies/greedy.cpp
  policies/learned.cpp
  policies/model.cpp
  policies/table.cpp
  policies/threshold.cpp
  rescheduler.cpp
  rules.cpp
  scheduler.cpp
  services.cpp
  status.cpp
  training/learner.cpp
  training/load.cpp
  training/training.cpp)
add_library(gridq::services ALIAS gridq_services)
target_link_libraries(gridq_services PUBLIC gridq::broker gridq::planner)
gridq_embed(gridq_services gridq::services::built_in_model policies/built_in.model)
