"""Runs student code. It knows nothing of scenarios, checks or the server.

A `RunEnvironment` holds one submission's sockets, scratch folder and launcher. In it, a `Process`
runs one `Job`, and gives a `ProcessResult`.
"""
