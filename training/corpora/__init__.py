"""Readers that turn corpus files into training and evaluation examples."""
