"""A hand-written strategy for each game.

blackhole evaluate pencil examples/strategies.py:fill_my_worst_hole
blackhole evaluate solitaire examples/strategies.py:keep_going
"""

from blackhole_rl.envs import decode


def fill_my_worst_hole(observation, action_mask):
    """The lower sum round the hole wins, so fill the circle where my sum is furthest above theirs."""
    position = decode(observation)

    def danger(circle):
        sums = position.sums(circle)
        return sums[position.mover] - sums[1 - position.mover]

    return max(position.empty, key=danger)


def keep_going(observation, action_mask):
    """Play from the tallest fan, but first look for a card that another top card can follow."""
    board = decode(observation)
    fans = [fan for fan in range(len(board.fans)) if action_mask[fan]]
    if not fans:
        return int(
            action_mask.argmax()
        )  # a deal with no first move offers one action, which ends it

    def promise(fan):
        rank = board.fans[fan][-1][0]
        tops = [cards[-1][0] for cards in board.fans if cards]
        follows = any(
            rank + top in "A23456789TJQKA" or top + rank in "A23456789TJQKA" for top in tops
        )
        return follows, len(board.fans[fan])

    return max(fans, key=promise)
