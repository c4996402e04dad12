"""Personas: plain text, character cards, and the part of a long one that a reply needs."""
