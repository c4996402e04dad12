"""Training and evaluation of the chat model and the summarizer."""
