"""Decides what the model says next. Values in, values out: no I/O, no clock, no provider."""
