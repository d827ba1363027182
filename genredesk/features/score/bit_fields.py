"""Several small numbers in one integer, so that a pattern can be counted like a word."""

from itertools import accumulate
from typing import Any


class BitFields:
    """Named fields with their widths in bits, the highest first.

    The methods take integers, or integer arrays of one shape.
    """

    def __init__(self, **widths: int) -> None:
        self.bits = sum(widths.values())
        shifts = (self.bits - used for used in accumulate(widths.values()))
        self._shifts = dict(zip(widths, shifts, strict=True))
        self._masks = {name: (1 << width) - 1 for name, width in widths.items()}

    def pack(self, **fields: Any) -> Any:
        """A field that is left out is zero."""
        packed = None
        for name, value in fields.items():
            shifted = value << shift if (shift := self._shifts[name]) else value
            packed = shifted if packed is None else packed | shifted
        return packed

    def get(self, name: str, packed: Any) -> Any:
        return packed >> self._shifts[name] & self._masks[name]

    def without(self, name: str, packed: Any) -> Any:
        """With that field set to zero."""
        return packed & ~(self._masks[name] << self._shifts[name])
