# The readers and writers, which tests and fuzzers call without the verbs.
add_library(gridq_batch_files STATIC
  agenda.cpp
  inscriptions.cpp
  link_chains.cpp
  lp_file.cpp
  manifests.cpp
  net_agenda.cpp
  net_builder.cpp
  plan_json.cpp
  read_cpn.cpp
  read_nodes.cpp
  read_pnml.cpp
  read_tasks.cpp)
target_link_libraries(gridq_batch_files PUBLIC gridq::cli gridq::planner PRIVATE pugixml::pugixml)

add_library(gridq_batch_verbs STATIC
  grid_view.cpp
  plan_verb.cpp
  planning.cpp
  request.cpp
  run_verb.cpp
  runner.cpp
  study_verb.cpp
  times.cpp
  views.cpp)
target_link_libraries(gridq_batch_verbs
  PRIVATE gridq_batch_files gridq::grid_client gridq::report gridq::solver)
