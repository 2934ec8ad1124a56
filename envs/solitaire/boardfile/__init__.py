"""Board files: reading a solitaire board as people type or save it, and writing one.

reader.py decodes a file and tells its format. fish.py reads the text format, from the lines that
lines.py parses and the headings that headings.py allows, and solvitaire.py reads JSON. Either gives
piles, which piles.py checks and makes into a `Board`.

docs/boards.md says what is read and what is refused.
"""
