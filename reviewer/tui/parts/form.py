"""Answers being given by key: which question is current, and what a digit does to it."""

from collections.abc import Mapping, Sequence

from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import Answer, Criterion


def option_keys(criterion: Criterion) -> list[str]:
    """What to type for each option: its id where all ids are digits, else its position."""
    ids = [option.id for option in criterion.options]
    return ids if all(id.isascii() and id.isdigit() for id in ids) else [str(n + 1) for n in range(len(ids))]


def is_typed(criterion: Criterion) -> bool:
    """Whether an answer can take more than one key, and so is ended with enter."""
    return criterion.type == "number" or any(len(key) > 1 for key in option_keys(criterion))


class Form:
    def __init__(self, criteria: Sequence[Criterion], answers: Mapping[str, Answer]) -> None:
        self.criteria = criteria
        self.answers = dict(answers)
        self.typed = ""
        self.at = next((n for n, each in enumerate(criteria) if each.id not in answers), 0)

    @property
    def current(self) -> Criterion:
        return self.criteria[self.at]

    def go(self, index: int) -> None:
        self.at, self.typed = index % len(self.criteria), ""

    def advance(self) -> None:
        """To the next question. After the last, to one that was passed over, if there is one."""
        missing = (
            n for n, each in enumerate(self.criteria) if not each.optional and each.id not in self.answers
        )
        self.go(self.at + 1 if self.at + 1 < len(self.criteria) else next(missing, self.at))

    def type(self, character: str) -> bool:
        """Take a digit, or a number's point or sign. True if that gave an answer."""
        if is_typed(self.current):
            self.typed += character.replace(",", ".")
            return False
        self._take(character)
        return True

    def end_typing(self) -> None:
        typed, self.typed = self.typed, ""
        self._take(typed)

    def _take(self, typed: str) -> None:
        criterion, keys = self.current, option_keys(self.current)
        if criterion.type == "number":
            self.answers[criterion.id] = criterion.parse(typed)
        elif typed in keys:
            self.choose(keys.index(typed))
        else:
            raise ReviewerError(f"there is no option {typed}", f"Choose from {', '.join(keys)}.")

    def choose(self, index: int) -> None:
        criterion = self.current
        option = criterion.options[index].id
        if criterion.type == "checklist":
            ticked = {each.id for each in criterion.chosen(self.answers.get(criterion.id, []))} ^ {option}
            self.answers[criterion.id] = sorted(ticked, key=criterion.rank.__getitem__)
        else:
            self.answers[criterion.id] = option

    def erase(self) -> None:
        if self.typed:
            self.typed = self.typed[:-1]
            return
        if self.current.id not in self.answers and self.at:
            self.at -= 1
        self.answers.pop(self.current.id, None)
