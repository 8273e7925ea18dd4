gridq_layer(broker
  SOURCES
    attempts.cpp
    backlog.cpp
    broker.cpp
    broker_attempts.cpp
    broker_history.cpp
    history_csv.cpp
    leases.cpp
    placement/classified.cpp
    placement/estimate.cpp
    placement/estimator.cpp
    placement/exp_average.cpp
    placement/features.cpp
    placement/kinds.cpp
    placement/least_load.cpp
    placement/peak_ewma.cpp
    placement/predictions.cpp
    placement/table.cpp
    quarantine.cpp
    roster.cpp
    task_set.cpp
  USES gridq::planner)

add_subdirectory(services)
