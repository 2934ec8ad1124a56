"""The solitaire."""
