"""Quiz review and simulated students."""
