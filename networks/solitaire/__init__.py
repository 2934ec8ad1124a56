"""The solitaire's built-in networks, and the features that they read."""
