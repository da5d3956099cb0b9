"""Which of an item's sections are read together, under one tab."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reviewer.model.item import Section
from reviewer.tui.reading.viewport import Viewport

_FEW_FACTS = 500  # characters
_OPENING = 4000  # characters


@dataclass
class Tab:
    title: str
    columns: list[list[Section]]  # two for a pair, the left one first
    views: list[Viewport] = field(default_factory=list)  # made when first opened

    @property
    def main(self) -> Section:
        return self.columns[0][-1]

    @cached_property
    def code_width(self) -> int:
        """The longest line near the start of a diff or a transcript. Prose wraps well, and counts as 0."""
        code = [each for column in self.columns for each in column if each.kind in ("diff", "steps")]
        return max((len(line) for each in code for line in each.text[:_OPENING].split("\n")), default=0)


def tabs_of(sections: Sequence[Section]) -> list[Tab]:
    shared = [
        Tab(group[-1].title, [group]) for group in _groups([s for s in sections if not s.side]).values()
    ]
    sides = {side: _groups([s for s in sections if s.side == side]) for side in "ab"}
    paired = []
    for name in dict.fromkeys(name for groups in sides.values() for name in groups):
        present = [groups[name][-1] for groups in sides.values() if name in groups]
        absent = [Section(present[0].title, "prose", present[0].stage, "")]
        title = " / ".join(dict.fromkeys(section.title for section in present))
        paired.append(Tab(title, [groups.get(name, absent) for groups in sides.values()]))
    return shared + paired or [Tab("Item", [[Section("Item", "prose", "product", "")]])]


def _groups(sections: list[Section]) -> dict[str, list[Section]]:
    """A few facts go above the work product, which they explain. Its key is "", whatever its title."""
    work = next((s for s in sections if s.stage == "product" and s.kind not in ("task", "facts")), None)
    facts = [s for s in sections if work and s.kind == "facts"]
    few = [s for s in facts if len(s.text) < _FEW_FACTS and "\n " not in s.text]
    groups: dict[str, list[Section]] = {}
    for section in sections:
        if section is work:
            groups[""] = [*few, section]
        elif section not in few:
            groups.setdefault(section.title, []).append(section)
    return groups


def opening_tab(tabs: Sequence[Tab], stage: str, task_is_new: bool) -> int:
    """The task, the first time it is met; else the first thing that this stage adds."""

    def rank(index: int) -> tuple[bool, ...]:
        main = tabs[index].main
        return task_is_new and main.kind == "task", main.kind not in ("task", "facts"), main.stage == stage

    return max(range(len(tabs)), key=rank)
