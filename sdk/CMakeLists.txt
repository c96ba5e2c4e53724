add_layer(sdk ABOVE bundler)
