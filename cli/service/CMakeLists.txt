add_library(gridq_service_cli STATIC
  adjust.cpp
  apply.cpp
  list.cpp
  load.cpp
  logs.cpp
  rebalance.cpp
  service_file.cpp
  verbs.cpp)
add_library(gridq::service_cli ALIAS gridq_service_cli)
target_link_libraries(gridq_service_cli PUBLIC gridq::grid_client)
target_link_libraries(gridq PRIVATE gridq::service_cli)

target_sources(gridq-sim PRIVATE
  sim/live_ground.cpp
  sim/study.cpp
  sim/train.cpp)
target_link_libraries(gridq-sim PRIVATE gridq::service_cli gridq::service_sim)
