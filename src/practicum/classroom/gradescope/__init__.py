"""The autograder for Gradescope: `bundle` builds its ZIP, and `autograder` runs inside it."""
