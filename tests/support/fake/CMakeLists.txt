gridq_layer(fake_grid USES gridq::broker gridq::resource)
target_include_directories(gridq_fake_grid PUBLIC "${root}")
