"""SynDec's decoding stage, on token ids only."""
