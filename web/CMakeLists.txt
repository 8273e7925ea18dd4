find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_DEFAULT_PATH REQUIRED)

gridq_layer(report
  SOURCES
    bins.cpp
    body.cpp
    gantt.cpp
    page.cpp
  USES gridq::agents
  PRIVATE nlohmann_json::nlohmann_json)
gridq_embed(gridq_report gridq::report::chart_library "${CHART_JS}")
gridq_embed(gridq_report gridq::report::style_sheet assets/page.css)
gridq_embed(gridq_report gridq::report::page_script assets/page.js assets/charts.js assets/gantt.js)
