gridq_layer(base
  USES gridq::messages fmt::fmt
  PRIVATE Boost::headers tomlplusplus::tomlplusplus ZLIB::ZLIB)
target_compile_definitions(gridq_base PRIVATE GRIDQ_VERSION="${PROJECT_VERSION}")
