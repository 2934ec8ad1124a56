"""A long job's numbers in chunks, made as they are asked for: a billion deals cost no more to begin than ten."""

from collections.abc import Callable, Sequence
from typing import Any


class Chunks(Sequence[Any]):
    """`numbers` in ranges of `size`, each passed through `make`."""

    def __init__(
        self, numbers: range, size: int, make: Callable[[range], Any] = lambda part: part
    ) -> None:
        self._numbers, self._size, self._make = numbers, size, make
        self._starts = range(0, len(numbers), size)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        start = self._starts[index]
        return self._make(self._numbers[start : start + self._size])
