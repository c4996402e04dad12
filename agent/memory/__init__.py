"""What each user said: kept in SQL, searched through FAISS, summarized in the background."""
