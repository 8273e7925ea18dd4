gridq_test(sim_verb_test system
  SOURCES
    sim_answers_test.cpp
    sim_experiment_test.cpp
    sim_hardship_test.cpp
    sim_jobs_test.cpp
    sim_platform_test.cpp
  USES nlohmann_json::nlohmann_json)
add_dependencies(sim_verb_test gridq gridq-sim)

gridq_test(pack_test system
  SOURCES
    pack_test.cpp)
add_dependencies(pack_test gridq gridq-plan)

gridq_test(batch_files_test unit
  SOURCES
    batch_files_test.cpp
  USES gridq_batch_files)

gridq_test(batch_verb_test system
  SOURCES
    batch_plan_test.cpp
    batch_run_test.cpp)
add_dependencies(batch_verb_test gridq gridq-plan)
