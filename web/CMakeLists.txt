find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_DEFAULT_PATH REQUIRED)

gridq_layer(web COLD USES gridq::client PRIVATE Boost::headers)
gridq_embed(gridq_web gridq::web::chart_library "${CHART_JS}")
gridq_embed(gridq_web gridq::web::style_sheet assets/page.css)
gridq_embed(gridq_web gridq::web::page_script assets/page.js assets/charts.js assets/gantt.js)
gridq_embed(gridq_web gridq::web::dashboard_script
  dashboard/dashboard.js dashboard/timeline.js dashboard/topology.js)
gridq_embed(gridq_web gridq::web::dashboard_style dashboard/dashboard.css)

add_subdirectory(reports)
