"""Whether a question or a text suits a grade, and for whom it does not."""
