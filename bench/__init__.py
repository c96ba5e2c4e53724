"""Measures truewheel beside auditwheel. `ci/bench` runs it."""
