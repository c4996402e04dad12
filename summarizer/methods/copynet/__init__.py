"""A GRU encoder-decoder with attention, input feeding and copying (Choi and Lee 2016)."""
