"""Questions of every kind: what they hold, how they are made, and how an answer is marked."""
