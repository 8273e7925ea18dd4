gridq_layer(router USES gridq::agents PRIVATE ZLIB::ZLIB)
