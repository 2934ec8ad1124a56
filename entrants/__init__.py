"""Agents under a clock, here or in a process of their own, whose troubles stay their own.

An `Entry` names an agent. An `Entrant` holds it to the rules of a contest, and reaches it through
a `Player`, which turns whatever the agent returns or raises into a typed reply.

An agent's own process runs `host`, so that module and what it imports load nothing heavy.
"""
