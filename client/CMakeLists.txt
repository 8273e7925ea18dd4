gridq_layer(client COLD
  USES gridq::live nlohmann_json::nlohmann_json
  PRIVATE gridq::plugins PkgConfig::ZeroMQ)

add_subdirectory(batch)
add_subdirectory(slurm)
