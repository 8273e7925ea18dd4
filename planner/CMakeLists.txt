gridq_layer(planner USES gridq::base)

add_subdirectory(formats)
add_subdirectory(solver)
