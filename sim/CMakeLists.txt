gridq_layer(sim
  USES gridq::broker gridq::resource PkgConfig::SimGrid nlohmann_json::nlohmann_json
  PRIVATE Boost::headers pugixml::pugixml)

add_subdirectory(experiment)
