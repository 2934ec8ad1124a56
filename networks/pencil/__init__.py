"""The pencil game's built-in network, and the features that it reads."""
