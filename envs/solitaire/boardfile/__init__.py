"""Board files: reading a solitaire board as people type or save it, and writing one."""
