add_library(gridq_pack_files STATIC
  pack/amounts.cpp
  pack/draft.cpp
  pack/read_tables.cpp
  pack/read_toml.cpp
  pack/read_vbp.cpp)
target_link_libraries(gridq_pack_files
  PUBLIC gridq::cli gridq::planner
  PRIVATE tomlplusplus::tomlplusplus)

add_subdirectory(batch)

add_executable(gridq-plan
  pack/report.cpp
  pack/report_page.cpp
  pack/verb.cpp
  plan_main.cpp)
target_link_libraries(gridq-plan PRIVATE gridq_batch_verbs gridq_pack_files)
