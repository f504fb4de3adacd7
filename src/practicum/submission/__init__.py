"""What a student hands in: the test run, its files, and the ZIP."""
