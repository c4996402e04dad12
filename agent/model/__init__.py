"""The TransferTransfo chat model: its input, its network and its decoding."""
