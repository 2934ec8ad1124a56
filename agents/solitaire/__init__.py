"""Players of the solitaire."""
