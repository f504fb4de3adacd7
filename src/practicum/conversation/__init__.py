"""A person's talk with their own harness, whose model is the lab's script or a live one.

A `Chat` runs the harness and tells a view what happens, as the values in `events`.
"""
