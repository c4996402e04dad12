"""The truth: each user's turns and memories, in SQLite or PostgreSQL."""
