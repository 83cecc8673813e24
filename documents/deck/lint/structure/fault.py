"""A structural fault, and the way to mend it where there is only one."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ...xml import Element, remove
from ..finding import Severity

Mend = Callable[[], object]


class Fault(NamedTuple):
    rule: str
    message: str  # never names a slide's number, so that it is the same after slides move
    element: Element = None
    mend: Mend | None = None
    severity: Severity = "high"


def removal(*elements: Element) -> Mend:
    return partial(remove, elements)


def repeats(elements: Iterable[Element], key: Callable[[Element], Hashable]) -> Iterator[Element]:
    """The elements whose key an earlier one has. A key of None repeats nothing."""
    seen = set()
    for element in elements:
        if (value := key(element)) is not None and value in seen:
            yield element
        seen.add(value)


def renumber(element: Element, name: str, peers: list[Element], lowest: int = 1) -> None:
    """Give `element` a number that none of its `peers` has."""
    taken = {peer.get(name) for peer in peers}
    element.set(name, next(str(n) for n in range(lowest, lowest + len(taken) + 1) if str(n) not in taken))
