"""Plans a lab's steps, runs a harness through them, and judges what the server saw."""
