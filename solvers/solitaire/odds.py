"""Comparing chances of winning, and putting them as people say them."""

TIE = 1e-9  # chances that are closer than this count as equal

_SMALLEST_MISTAKE = 0.05  # of the chance of winning

_COARSEST = 10
_FINEST = 10**10  # tells apart any two chances that are not tied


def gives_up_chance(chance: float, best: float) -> bool:
    """Whether a move with this chance is any worse than the best."""
    return best - chance > TIE


def is_plain_mistake(chance: float, best: float) -> bool:
    """Whether a move gives up much of the chance, or all that there was. Less is only a slip."""
    if not gives_up_chance(chance, best):
        return False
    return chance == 0 or best - chance >= _SMALLEST_MISTAKE - TIE


def times_in(chance: float, other: float) -> tuple[int, int, int]:
    """Put two chances as "3 times in 10, and 6".

    Args:
        chance, other: from 0 to 1.

    Returns:
        Each as a whole number, and the power of ten that they are out of. That is the least which
        gives a fair idea of how far they are from each other, from impossible, and from certain.
    """
    out_of = _COARSEST
    while out_of < _FINEST and not _is_fine_enough(chance, other, out_of):
        out_of *= 10
    return round(chance * out_of), round(other * out_of), out_of


def _is_fine_enough(chance: float, other: float, out_of: int) -> bool:
    """Whether rounding changes no gap, between the two or to 0 or 1, by more than half of it."""
    for first, second in [(chance, other), (chance, 0), (chance, 1), (other, 0), (other, 1)]:
        gap = first - second
        rounded_gap = (round(first * out_of) - round(second * out_of)) / out_of
        if abs(rounded_gap - gap) > abs(gap) / 2 + TIE:
            return False
    return True


def say_chance(chance: float) -> str:
    """How often a move wins, such as "about 6 times in 10"."""
    words, _ = say_chances(chance, chance)
    return words


def say_chances(chance: float, other: float) -> tuple[str, str]:
    """How often each of two moves wins, in numbers that tell them apart."""
    times, other_times, out_of = times_in(chance, other)
    return _say_times(chance, times, out_of), _say_times(other, other_times, out_of)


def _say_times(chance: float, times: int, out_of: int) -> str:
    words = f"{times:,} {'time' if times == 1 else 'times'} in {out_of:,}"
    is_rounded = abs(chance - times / out_of) > TIE
    return f"about {words}" if is_rounded else words
