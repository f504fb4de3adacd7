"""Editing history: the recordings that an editor extension writes, checked and summed up."""
