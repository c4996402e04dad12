"""Train each of the summarizing methods."""
