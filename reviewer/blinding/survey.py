"""A first pass over the runs, for what must be known of all before any one is blinded."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from reviewer.blinding.diffs import read_diff
from reviewer.blinding.fields import all_fields
from reviewer.blinding.masks.harness_files import harness_files
from reviewer.model.run import Run

Part = Literal["change", "answer", "steps", "reasoning", "hunks", "hunk headings"]

COMMENTS = "aacr-bench"
FEW_VALUES = 12
_MOST_FIELDS = 2_000
_HUNK_IN_OLD_FILE = re.compile(r"\n@@ -(?!0,0)")
_HUNK_HEADING = re.compile(r"\n@@ [-+\d, ]+ @@ \S")


@dataclass(slots=True)
class SystemFacts:
    parts: set[Part] = field(default_factory=set)  # what at least one of its runs has
    tasks: set[str] = field(default_factory=set)
    details: set[str] = field(default_factory=set)  # the labels of its runs' context
    field_runs: Counter[str] = field(default_factory=Counter)
    # Hashes of each field's values, kept until there are more than a few.
    field_values: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))


@dataclass(slots=True)
class Prompt:
    text: str
    system: str  # one that was given it
    work_tree: str
    shared: bool = False  # another system was given it too


class Survey:
    """Holds small facts only, and the same ones whatever order the runs come in."""

    def __init__(self, with_fields: bool = True) -> None:
        """Fields matter only to the cautions about --show."""
        self._with_fields = with_fields
        self.systems: dict[str, SystemFacts] = defaultdict(SystemFacts)
        self.names: set[str] = set()
        self.formats: set[str] = set()
        self.tool_names: set[str] = set()
        self.prompts: dict[str, Prompt] = {}
        self.tasks_with_changes: set[str] = set()
        self.tasks_of_comments: set[str] = set()
        self.tasks_named_after_runs: set[str] = set()
        self.tasks_named_after_files: set[str] = set()

    def observe(self, run: Run) -> None:
        system = self.systems[run.system]
        system.tasks.add(run.task)
        system.details.update(dict(run.context))
        self.names.update((run.system, run.harness, run.model))
        self.formats.add(run.format)
        self.tool_names.update(run.tool_names)
        self._note_parts(run, system.parts)
        self._note_task(run)
        if self._with_fields:
            _note_fields(run, system)

    def supplied_by_all(self, part: Part, among: Part | None = None) -> bool:
        """Whether every system that has anything to show, or that has `among`, has this part."""
        rivals = (s.parts for s in self.systems.values() if (among in s.parts if among else s.parts))
        return all(part in parts for parts in rivals)

    def _note_parts(self, run: Run, parts: set[Part]) -> None:
        known = "change" in parts and run.task in self.tasks_with_changes
        if not known and _has_change(run):
            parts.add("change")
            self.tasks_with_changes.add(run.task)
        if "hunk headings" not in parts and _HUNK_IN_OLD_FILE.search(run.diff):
            parts.add("hunks")
            if _HUNK_HEADING.search(run.diff):
                parts.add("hunk headings")
        if run.output.strip():
            parts.add("answer")
        if run.steps and any(step.kind != "user" for step in run.steps):
            parts.add("steps")
            if any(step.kind == "reasoning" for step in run.steps):
                parts.add("reasoning")

    def _note_task(self, run: Run) -> None:
        if run.format == COMMENTS:
            self.tasks_of_comments.add(run.task)
        if run.task == run.id or run.format == "hive":
            self.tasks_named_after_runs.add(run.task)
        elif run.task in run.source:
            self.tasks_named_after_files.add(run.task)
        if text := run.prompt.strip():
            # The shortest has the least of any harness's template round it.
            held = self.prompts.get(run.task)
            if held is None or (len(text), text) < (len(held.text), held.text):
                self.prompts[run.task] = Prompt(text, run.system, run.work_tree)
            elif text == held.text:
                held.shared |= run.system != held.system
                held.work_tree = max(held.work_tree, run.work_tree)


def _note_fields(run: Run, system: SystemFacts) -> None:
    for name, value in all_fields(run):
        if name in system.field_runs or len(system.field_runs) < _MOST_FIELDS:
            system.field_runs[name] += 1
            if len(values := system.field_values[name]) <= FEW_VALUES:
                values.add(hash(str(value)))


def _has_change(run: Run) -> bool:
    if not run.diff.strip():
        return False
    if not any(cue in run.diff for cue in ("\nnew file mode ", "\n@@ -0,0 ", ".gitignore")):
        return True
    changes = read_diff(run.diff)
    own = harness_files(changes, run.prompt)
    return any(change.new not in own for change in changes)
