"""The stages that train a BART summarizer."""
