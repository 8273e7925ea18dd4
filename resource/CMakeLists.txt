gridq_layer(resource
  SOURCES
    class_slots.cpp
    divide_cores.cpp
    launcher.cpp
    overtaking.cpp
    resource.cpp
    run_queue.cpp
  USES gridq::agents)
