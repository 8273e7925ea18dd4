gridq_layer(broker
  SOURCES
    attempts.cpp
    backlog.cpp
    broker.cpp
    broker_attempts.cpp
    broker_history.cpp
    leases.cpp
    placement/estimate.cpp
    placement/estimator.cpp
    placement/exp_average.cpp
    placement/features.cpp
    placement/kinds.cpp
    placement/peak_ewma.cpp
    placement/table.cpp
    quarantine.cpp
    roster.cpp
    task_set.cpp
  USES gridq::planner)

add_subdirectory(services)
