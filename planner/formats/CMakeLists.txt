gridq_layer(planner_formats COLD
  USES gridq::planner
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml tomlplusplus::tomlplusplus PkgConfig::Yaml)
