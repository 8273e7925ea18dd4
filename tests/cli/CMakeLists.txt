gridq_test(sim_verb_test system
  SOURCES
    sim_answers_test.cpp
    sim_hardship_test.cpp
  USES nlohmann_json::nlohmann_json)
add_dependencies(sim_verb_test gridq gridq-sim)
