gridq_test(pack_test system
  SOURCES
    pack_test.cpp)
add_dependencies(pack_test gridq gridq-plan)
