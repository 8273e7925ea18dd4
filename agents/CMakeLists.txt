gridq_layer(agents
  SOURCES
    errors.cpp
    random.cpp
    text/strings.cpp
    units.cpp
  USES gridq::messages fmt::fmt)
