"""`gieok serve`: OpenAI's chat API, with a persona and a memory."""
