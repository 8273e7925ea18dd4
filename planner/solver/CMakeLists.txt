# Apart from the planner, so that the broker can use that without linking CBC.
add_library(gridq_solver STATIC
  cbc.cpp
  optimise.cpp)
add_library(gridq::solver ALIAS gridq_solver)
target_link_libraries(gridq_solver PUBLIC gridq::planner PRIVATE PkgConfig::Cbc)
