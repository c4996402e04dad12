"""A summary of a whole conversation, for people to read."""
