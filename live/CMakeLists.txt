gridq_layer(live COLD
  USES gridq::broker gridq::resource gridq::services
  PRIVATE
    Boost::headers
    nlohmann_json::nlohmann_json
    PkgConfig::Sodium
    PkgConfig::ZeroMQ
    spdlog::spdlog
    SQLite::SQLite3
    Threads::Threads
    ZLIB::ZLIB)
