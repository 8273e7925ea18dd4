gridq_layer(agents
  USES gridq::base
  PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
