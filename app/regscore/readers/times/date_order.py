"""Whether dates such as 02/03/04 have the day, the month or the year first. All the rows decide."""

from collections.abc import Callable
from dataclasses import dataclass, field

from regscore.core.errors import InputError

ORDERS = ("day", "month", "year")


@dataclass(frozen=True)
class OrderClues:
    """What some dates show of their order. A clue is the refusal of the first cell to give it."""

    # By the order that is ruled out, the likeliest last.
    misfits: dict[str, InputError] = field(default_factory=dict)
    # By two orders that both fit a cell, and read it unalike.
    ambiguities: dict[tuple[str, str], InputError] = field(default_factory=dict)

    def choose_order(self) -> str:
        """The first order that fits every date. If none does, raises the likeliest's refusal."""
        for order in ORDERS:
            if order not in self.misfits:
                return order
        raise list(self.misfits.values())[-1]

    def check_settled(self) -> None:
        """Refuses dates that two orders still fit, and read unalike. Call it after the last row."""
        chosen = self.choose_order()
        for (order, other), refusal in self.ambiguities.items():
            if order == chosen and other not in self.misfits:
                raise refusal

    @property
    def was_misread(self) -> bool:
        """Whether a batch may have been read in an order that other batches then ruled out."""
        # The second of two orders is chosen only once the first, in which that batch was read, is
        # ruled out.
        return any(other == self.choose_order() for _, other in self.ambiguities)

    def followed_by(self, later: "OrderClues") -> "OrderClues":
        """The clues of two runs of rows together. Where both have a clue, the earlier is kept."""
        # In a union of dicts, the left side gives the order of the keys, and the right the values.
        return OrderClues(
            self.misfits | later.misfits | self.misfits,
            self.ambiguities | later.ambiguities | self.ambiguities,
        )

    def reworded(self, reword: Callable[[InputError], InputError]) -> "OrderClues":
        return OrderClues(
            {order: reword(refusal) for order, refusal in self.misfits.items()},
            {orders: reword(refusal) for orders, refusal in self.ambiguities.items()},
        )
