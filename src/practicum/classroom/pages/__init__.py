"""The pages of a graded class. Only the feedback pages are for students."""
