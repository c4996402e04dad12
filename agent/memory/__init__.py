"""What each user said: kept in SQLite, searched through FAISS, summarized in the background."""
