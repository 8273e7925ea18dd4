add_library(gridq_service_sim STATIC
  cluster.cpp
  study.cpp
  training.cpp)
add_library(gridq::service_sim ALIAS gridq_service_sim)
target_link_libraries(gridq_service_sim PUBLIC gridq::services)
target_include_directories(gridq_service_sim PUBLIC "${PROJECT_BINARY_DIR}/include/sim")
