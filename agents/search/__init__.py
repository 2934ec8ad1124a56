"""What the two games' searches share: Gumbel search, UCT's tree, and what they ask of a network."""
