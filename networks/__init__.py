"""Neural networks: the built-in ones and their features, a user's module, and checkpoints."""
