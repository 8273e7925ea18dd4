gridq_layer(sim
  SOURCES
    child_runs.cpp
    experiment.cpp
    run_result.cpp
    runtime/calendar.cpp
    runtime/cpu.cpp
    runtime/events.cpp
    runtime/grid.cpp
    runtime/ledger.cpp
    runtime/network.cpp
    runtime/platform.cpp
    runtime/wire.cpp
    runtime/workers.cpp
    tally.cpp
    workload/batsim.cpp
    workload/clock_text.cpp
    workload/job_list.cpp
    workload/swf.cpp
    workload/synthetic.cpp
    workload/trace.cpp
    workload/trace_file.cpp
  USES gridq::broker gridq::router gridq::resource PkgConfig::SimGrid nlohmann_json::nlohmann_json
  PRIVATE ZLIB::ZLIB)

add_subdirectory(services)
