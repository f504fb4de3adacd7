"""Slips in a lab that loads: checks that no program can pass, or that none can fail."""
