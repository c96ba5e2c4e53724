"""The folder that scikit-build-core gives CMake as `TrueWheel_ROOT`."""
