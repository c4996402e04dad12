"""The `gieok train` and `gieok eval` commands."""
