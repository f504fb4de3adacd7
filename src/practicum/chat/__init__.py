"""One vocabulary for requests and replies, whichever provider's format they travel in."""
