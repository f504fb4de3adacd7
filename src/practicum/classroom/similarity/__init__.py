"""Code that submissions share. It is evidence for a person to weigh, and never changes a mark."""
