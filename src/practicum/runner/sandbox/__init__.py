"""Where a submission runs: one bubblewrap sandbox each, with the simulator outside."""
