gridq_test(learning_test unit
  SOURCES
    baselines_test.cpp
    estimate_test.cpp
    estimator_test.cpp
    history_csv_test.cpp
    history_placement_test.cpp
    learned_test.cpp
    quarantine_test.cpp
  USES gridq::broker)

gridq_test(learning_sim_test system
  SOURCES simulated_test.cpp)
add_dependencies(learning_sim_test gridq gridq-sim)
