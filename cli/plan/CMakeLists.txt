add_executable(gridq-plan
  pack/amounts.cpp
  pack/draft.cpp
  pack/read_tables.cpp
  pack/read_toml.cpp
  pack/read_vbp.cpp
  pack/report.cpp
  pack/report_page.cpp
  pack/verb.cpp
  plan_main.cpp)
target_link_libraries(gridq-plan PRIVATE gridq::cli gridq::planner tomlplusplus::tomlplusplus)

add_subdirectory(batch)
target_link_libraries(gridq-plan PRIVATE gridq_batch_verbs)
