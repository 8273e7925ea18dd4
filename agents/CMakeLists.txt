gridq_layer(agents
  SOURCES
    errors.cpp
    random.cpp
    text/strings.cpp
    text/table_reader.cpp
    units.cpp
  USES gridq::messages fmt::fmt)
