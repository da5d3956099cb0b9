"""One line of the plan: who sees which item, when, and which way round."""

from typing import Literal, NamedTuple

Order = Literal["by-task", "mixed"]


class Assignment(NamedTuple):
    reviewer: str
    position: int  # in this reviewer's list, from 1
    item: str
    task: str
    swapped: bool = False  # a pair is shown with `b` on the left
    # Asked for because of a dispute, and so left out of the headline agreement.
    third_opinion: bool = False
