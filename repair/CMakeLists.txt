add_layer(repair ABOVE bundler LIBRARIES pugixml::pugixml)
