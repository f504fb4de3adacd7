"""Version 1: states, transitions and replies, written out in full."""
