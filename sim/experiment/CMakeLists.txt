# Apart from the runtime, which must not reach a socket: a replay asks a live grid for its history.
gridq_layer(experiment COLD
  USES gridq::client gridq::plugins gridq::sim gridq::web
  PRIVATE tomlplusplus::tomlplusplus)
