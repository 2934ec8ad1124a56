"""Other people's agents: finding them, adapting them, and asking them for moves whatever they do.

An agent's own process imports `host`, `guard`, `adapters` and `importing`, so those import nothing heavy.
"""
