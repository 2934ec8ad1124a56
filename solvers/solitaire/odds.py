"""Comparing chances of winning, and putting them as people say them."""

TIE = 1e-9  # chances that are closer than this count as equal

_COARSEST = 10
_FINEST = 10**10  # tells apart any two chances that are not tied


def times_in(chance: float, other: float) -> tuple[int, int, int]:
    """Put two chances as "3 times in 10, and 6".

    Args:
        chance, other: from 0 to 1.

    Returns:
        Each as a whole number, and the power of ten that they are out of. That is the least which
        tells them apart, and which makes nothing look impossible or certain unless it is.
    """
    out_of = _COARSEST
    while out_of < _FINEST and not _is_fine_enough(chance, other, out_of):
        out_of *= 10
    return round(chance * out_of), round(other * out_of), out_of


def _is_fine_enough(chance: float, other: float, out_of: int) -> bool:
    """Whether rounding keeps the two apart from each other, from 0 and from 1, where they are."""
    for first, second in [(chance, other), (chance, 0), (chance, 1), (other, 0), (other, 1)]:
        differ = abs(first - second) > TIE
        look_alike = round(first * out_of) == round(second * out_of)
        if differ and look_alike:
            return False
    return True
