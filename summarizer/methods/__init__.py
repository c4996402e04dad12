"""The published methods. Each can summarize whole conversations, or write the facts of turns."""
