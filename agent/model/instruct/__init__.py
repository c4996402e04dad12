"""Instruct models, which get the persona and the memories as chat messages."""
