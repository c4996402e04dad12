"""BERTSUM (Liu and Lapata 2019): an encoder that gives a vector for each sentence."""
