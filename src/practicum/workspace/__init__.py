"""A student's folder of labs and code: where things are, and making it."""
