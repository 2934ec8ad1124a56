"""The pencil game, for two players."""
