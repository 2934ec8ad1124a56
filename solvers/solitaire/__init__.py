"""The exact solver of the open solitaire."""
