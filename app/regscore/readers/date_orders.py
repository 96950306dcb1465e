"""Whether 02/03/04 has its day, its month or its year first. All the rows decide, also when they come in batches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from regscore.core.errors import InputError

ORDERS = ("day", "month", "year")


@dataclass(frozen=True)
class OrderClues:
    """What some dates show. Each clue is the refusal of the first cell that gives it."""

    misfits: dict[str, InputError] = field(default_factory=dict)  # by the order ruled out; the likeliest order is last
    doubts: dict[tuple[str, str], InputError] = field(default_factory=dict)  # by two orders that read a cell unalike

    @property
    def order(self) -> str:
        """The first that fits every date. Raises if none does."""
        if len(self.misfits) == len(ORDERS):
            raise [*self.misfits.values()][-1]
        return next(order for order in ORDERS if order not in self.misfits)

    def check_settled(self) -> None:
        """Ask once all rows are in."""
        order = self.order
        for (first, other), refusal in self.doubts.items():
            if first == order and other not in self.misfits:
                raise refusal

    @property
    def was_misread(self) -> bool:
        """Whether a batch may have been read in an order that others then ruled out."""
        return any(other == self.order for _, other in self.doubts)

    def followed_by(self, later: "OrderClues") -> "OrderClues":
        return OrderClues(self.misfits | later.misfits | self.misfits, self.doubts | later.doubts | self.doubts)

    def reworded(self, reword: Callable[[Any], InputError]) -> "OrderClues":
        misfits = {order: reword(refusal) for order, refusal in self.misfits.items()}
        return OrderClues(misfits, {orders: reword(refusal) for orders, refusal in self.doubts.items()})
