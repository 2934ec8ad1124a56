"""Players of the pencil game."""
