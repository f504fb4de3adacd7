"""Reads the code of a harness that failed, for slips that leave no sign in its trace."""
