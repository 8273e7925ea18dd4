gridq_layer(sim
  SOURCES
    child_runs.cpp
    estimate.cpp
    platform/platform_file.cpp
    platform/profile.cpp
    platform/survey.cpp
    read_text.cpp
    responses.cpp
    run.cpp
    run_result.cpp
    runtime/calendar.cpp
    runtime/comm_window.cpp
    runtime/cpu.cpp
    runtime/events.cpp
    runtime/grid.cpp
    runtime/ledger.cpp
    runtime/network.cpp
    runtime/platform.cpp
    runtime/profiles.cpp
    runtime/reach.cpp
    runtime/share_watch.cpp
    runtime/wire.cpp
    runtime/workers.cpp
    scenario.cpp
    tally.cpp
    workload/batsim.cpp
    workload/clock_text.cpp
    workload/job_list.cpp
    workload/job_ties.cpp
    workload/swf.cpp
    workload/synthetic.cpp
    workload/trace.cpp
    workload/trace_file.cpp
  USES gridq::broker gridq::router gridq::resource PkgConfig::SimGrid nlohmann_json::nlohmann_json
  PRIVATE Boost::headers pugixml::pugixml ZLIB::ZLIB)

add_subdirectory(services)
