# Apart from the planner, so that `gridq` can use that without linking CBC.
gridq_layer(solver COLD USES gridq::planner PRIVATE PkgConfig::Cbc)
