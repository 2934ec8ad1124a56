"""The solitaire: its rules, its boards, its `Game` and its envs."""
