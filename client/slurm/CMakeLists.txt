# Slurm's commands, as translations onto the client.
gridq_layer(client_slurm COLD USES gridq::client)
