"""`python -m blackhole_rl` is the `blackhole` command."""

from .cli import main

if __name__ == "__main__":
    main()
