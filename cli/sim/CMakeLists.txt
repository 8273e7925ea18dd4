add_executable(gridq-sim
  comparison.cpp
  learned_files.cpp
  main.cpp
  sim_verb.cpp)
target_link_libraries(gridq-sim PRIVATE gridq::cli gridq::sim)
