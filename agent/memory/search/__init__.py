"""Finding memories. The indexes are derived from the store, and live in RAM alone."""
