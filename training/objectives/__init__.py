"""One module for each loss. Each is a torch module that maps a batch to its named losses."""
