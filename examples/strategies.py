"""A rule of thumb for each game, as a plain function of an observation and an action mask.

    blackhole evaluate pencil examples/strategies.py:fill_my_worst_hole
    blackhole evaluate solitaire examples/strategies.py:keep_going

`decode` turns an observation into a `Position` or a `Board`, which are easier to reason about.
"""

from blackhole_rl.envs import decode

RANKS_IN_ORDER = "A23456789TJQKA"  # the ace is next to both the two and the king


def fill_my_worst_hole(observation, action_mask):
    """Fill the circle where my sum is furthest above theirs, since the lower sum wins."""
    position = decode(observation)
    me = position.mover
    opponent = 1 - me

    def danger(circle):
        sums = position.sums(circle)
        return sums[me] - sums[opponent]

    return max(position.empty, key=danger)


def keep_going(observation, action_mask):
    """Play a card that another top card can follow. Among equals, play from the tallest fan."""
    board = decode(observation)
    playable_fans = [fan for fan in range(len(board.fans)) if action_mask[fan]]
    if not playable_fans:
        # A deal with no first move offers one action, which ends it.
        return int(action_mask.argmax())

    top_cards = [cards[-1] for cards in board.fans if cards]

    def promise(fan):
        cards = board.fans[fan]
        can_be_followed = any(are_neighbours(cards[-1], other) for other in top_cards)
        return can_be_followed, len(cards)  # tuples compare by their first item first

    return max(playable_fans, key=promise)


def are_neighbours(card, other):
    """Whether two cards, such as "TC" and "JH", are one rank apart."""
    rank = card[0]
    other_rank = other[0]
    return rank + other_rank in RANKS_IN_ORDER or other_rank + rank in RANKS_IN_ORDER
