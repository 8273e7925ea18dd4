gridq_layer(resource
  SOURCES
    divide_cores.cpp
    resource.cpp
    run_queue.cpp
  USES gridq::agents)
