"""`lab audit`: shows that a lab's score means something."""
