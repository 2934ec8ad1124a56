"""The exact solver of the pencil game, and its opening book."""
