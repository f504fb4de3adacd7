"""Pure functions from evidence to check results."""
