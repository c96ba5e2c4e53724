add_layer(runtime ABOVE repair)
