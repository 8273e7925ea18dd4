gridq_layer(cli COLD
  USES gridq::client gridq::client_slurm gridq::plugins gridq::web
  PRIVATE CLI11::CLI11)

add_subdirectory(gridq)
add_subdirectory(plan)
add_subdirectory(sim)
