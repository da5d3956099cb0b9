"""Building what reviewers see from an allow-list: task, change, answer, details, steps and --show fields."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from reviewer.blinding import cautions
from reviewer.blinding.cautions import Caveat
from reviewer.blinding.diffs import FileChange, draw_diff, read_diff
from reviewer.blinding.fields import IMAGES, ShownField, as_shown, run_field, task_field
from reviewer.blinding.images import RunImages
from reviewer.blinding.masks.harness_files import harness_files
from reviewer.blinding.masks.masker import MaskedTerms, Masker
from reviewer.blinding.masks.paths import relative_paths
from reviewer.blinding.patching import apply_changes
from reviewer.blinding.prompts import NO_TASK, Brief, Briefs
from reviewer.blinding.steps import is_dialogue, shown_steps, steps_section
from reviewer.blinding.survey import Survey, is_comment
from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.model.item import ChangedFile, Checkout, ItemState, Section, Stage
from reviewer.model.run import Run, Task
from reviewer.model.text import one_line
from reviewer.repository.git import Repository

NO_ANSWER = Section("Answer", "prose", "product", "(The run ended without a final answer.)")
_DETAILS: dict[Stage, str] = {"product": "Details", "process": "More details"}
_TITLES = ("task", "change", "answer", "comment", "steps", "account", "details", "more details")


@dataclass(frozen=True, slots=True)
class BlindOptions:
    hide: tuple[str, ...] = ()
    show: tuple[str, ...] = ()  # as FIELD or FIELD:STAGE
    process: bool = False  # the rubric has process criteria
    one_stage: bool = False
    point_fields: tuple[str, ...] = ()
    repositories: Mapping[str, str] = field(default_factory=dict)  # as `repository_paths` gives them


class Blinded(NamedTuple):
    sections: tuple[Section, ...]
    state: ItemState
    points: str
    blobs: Mapping[str, bytes]  # the files and images that the sections name, by hash
    masked: Mapping[str, int]  # by kind, such as "name" or "secret"
    withheld: tuple[str, ...]  # the harness's own files, left out of the change
    caveats: tuple[Caveat, ...]


class Blinder:
    """Blinds the runs that a survey has seen. Its warnings name systems: they are for the organiser."""

    def __init__(self, survey: Survey, tasks: Mapping[str, Task], options: BlindOptions) -> None:
        self.survey, self.tasks, self.options = survey, tasks, options
        self.terms = MaskedTerms.of(survey.names, survey.formats, survey.tool_names, options.hide)
        self.briefs = Briefs(survey, tasks, self.terms)
        self.fields = list(dict.fromkeys(map(ShownField.parse, options.show)))
        self.process = options.process or options.one_stage
        self.reasoning = survey.supplied_by_all("reasoning", among="steps")
        self.accounts = survey.supplied_by_all("answer", among="change")
        self.hunk_headings = survey.supplied_by_all("hunk headings", among="hunks")
        self.gaps = list(cautions.gaps(survey, self.process))
        # Whoever blinds the runs gathers theirs here, since that may happen in other processes.
        self.caveats: set[Caveat] = set()

    @property
    def warnings(self) -> list[str]:
        needs_steps = self.options.process and all(field.stage != "process" for field in self.fields)
        in_table = [name for name, task in self.tasks.items() if task.prompt]
        return [
            *cautions.about_tasks(self.survey, self.briefs.without_prompt, in_table),
            *cautions.about_sections(self.survey, self.process, needs_steps),
            *cautions.about_fields(self.survey, self.tasks, self.fields, self.process),
            *cautions.about_runs(self.survey, self.caveats),
        ]

    def blind(self, runs: Sequence[Run]) -> list[Blinded]:
        with ExitStack() as stack:
            paths = self.options.repositories.items()
            repositories = {name: stack.enter_context(Repository(Path(path))) for name, path in paths}
            return [self._blind(run, repositories) for run in runs]

    def _blind(self, run: Run, repositories: Mapping[str, Repository]) -> Blinded:
        points = self.briefs.points(run, self.options.point_fields)
        try:
            return _RunBlinding(self, run, repositories).result(points)
        except ReviewerError as error:
            raise error if error.place else error.at(one_line(run.source or f"run {run.id}")) from None


class _RunBlinding:
    """One run on its way to sections."""

    def __init__(self, study: Blinder, run: Run, repositories: Mapping[str, Repository]) -> None:
        self._study, self._run, self._repositories = study, run, repositories
        self._task = study.tasks.get(run.task, NO_TASK)
        self._brief = study.briefs.of(run)
        changes = self._read_diff(run.diff)
        self._withheld = tuple(sorted(harness_files(changes, self._brief.text)))
        self._changes = [change for change in changes if change.new not in self._withheld]
        given = "\n".join([self._brief.text, *(value for _, value in run.context)])
        self._masker = Masker(
            study.terms, run.work_tree, given, self._changes, self._withheld, self._brief.addresses
        )
        self._images = RunImages()
        self._facts: dict[Stage, list[tuple[str, str]]] = {"product": [], "process": []}
        self._blobs: dict[str, bytes] = {}
        self._caveats: list[Caveat] = []

    def result(self, points: str) -> Blinded:
        run, masked = self._run, self._masker.masked
        sections = self._sections()
        if (characters := sum(len(section.text) for section in sections)) > limits.ITEM_CHARACTERS:
            raise ReviewerError(
                f"it would show {characters:,} characters, and an item can hold {limits.ITEM_CHARACTERS:,}",
                "Take generated files or long output out of it, or leave it out of the study.",
            )
        state: ItemState = "open"
        if sections:
            self._note_caveats(sections)
        elif run.metadata_only or run.unread or run.passed:
            state = "unreviewed"
            self._note("work not found" if run.unread or run.passed else "no content")
        else:
            state = "empty"
        blobs = self._blobs | self._images.blobs if sections else {}
        return Blinded(sections, state, points, blobs, dict(masked), self._withheld, tuple(self._caveats))

    def _sections(self) -> tuple[Section, ...]:
        task = task_section(self._brief, self._run, self._images)
        work = [section for section in self._work() if section.text]
        panes = list(self._panes())
        if not (work and work[0].stage == "product") and not any(pane.images for pane in panes):
            return ()
        facts = [_facts_section(stage, facts) for stage, facts in self._facts.items() if facts]
        sections = sorted([task, *work, *facts, *panes], key=lambda section: section.stage != "product")
        if self._study.options.one_stage:
            sections = [replace(section, stage="product") for section in sections]
        return tuple(s for s in sections if s.text and (s.stage == "product" or self._study.process))

    def _work(self) -> Iterator[Section]:
        """The work product, and then whatever the process stage adds."""
        study, run, masker = self._study, self._run, self._masker
        parts = study.survey.systems[run.system].parts
        answered = bool(run.output.strip())
        steps = shown_steps(run, study.reasoning, self._brief.has_opening)
        acted = any(step.kind != "user" for step in steps)
        # Only where its system records changes does the lack of one mean that none was made.
        change_expected = "change" in parts and run.task in study.survey.tasks_with_changes
        if change_expected and not self._changes:
            self._facts["product"].append(("Change", "none was made"))
        self._facts["product"] += [(label, masker.fact(value)) for label, value in run.context]

        if self._changes:
            diff = masker.mask_added_lines()
            if checkout := self._checkout():
                diff = draw_diff(self._changes)  # applying it can renumber its hunks
            yield Section("Change", "diff", "product", masker.code(diff), checkout=checkout)
        elif answered and is_comment(run):
            yield Section("Comment", "prose", "product", masker.comment(run.output))
        elif answered:
            yield Section("Answer", "prose", "product", masker.answer(run.output))
        elif change_expected or not acted:
            return
        elif study.process and "answer" in parts and not is_dialogue(steps):
            yield NO_ANSWER
        else:
            yield steps_section(steps, "product", masker, self._images)
            return
        if study.process and acted:
            yield steps_section(steps, "process", masker, self._images)
        if study.process and self._changes and answered and study.accounts:
            yield Section("Account", "prose", "process", masker.step(run.output, "speech"))

    def _checkout(self) -> Checkout | None:
        """Applies the change, with its added lines already masked, so that its files match its diff."""
        if not self._repositories:
            return None
        name, base = (str(self._field(each) or "").strip() for each in ("repo", "base_commit"))
        repository = self._repositories.get(name) or self._repositories.get("")
        if not repository or not base:
            self._note("no base commit" if repository else "no repository")
            return None
        try:
            commit = repository.commit(base)
        except ReviewerError as error:
            raise error.at(f'task "{one_line(self._run.task)}"') from None
        # A mask of its own, so that what is masked in whole files is not counted against the run.
        mask = Masker(self._study.terms).plain
        patched = apply_changes(repository, commit, self._changes)
        if patched is None:
            self._note("does not apply")
            self._facts["product"].append(("Change", "does not apply to the task's base commit"))
        files = []
        for path, text in (patched or {}).items():
            if isinstance(text, str):
                content = mask(text).encode()
                files.append(ChangedFile(mask(path), hashlib.sha256(content).hexdigest()))
                self._blobs[files[-1].sha256] = content
            else:
                files.append(ChangedFile(mask(path), missing=text.cause))
        return Checkout(mask(name), commit, patched is not None, tuple(files))

    def _panes(self) -> Iterator[Section]:
        """The --show fields that need a pane each. The short ones join the facts."""
        for name, stage in self._study.fields:
            if name == IMAGES and self._run.images:
                text, images = self._images.place_apart(self._run.images)
                yield Section("Images", "images", stage, text, images=tuple(images), is_field=True)
            elif (value := self._field(name)) is not None:
                kind, text = as_shown(name, value)
                # A task's field must read the same beside every run, so no run's own terms bear on it.
                own = run_field(self._run, name) is not None
                masker = self._masker if own else Masker(self._study.terms, task=self._brief.text)
                if kind == "facts":
                    self._facts[stage].append((masker.fact(name), masker.fact(text)))
                    continue
                if kind == "diff":
                    text = masker.other_change(self._read_diff(text))
                elif own:
                    text = masker.step(text, "result") if kind == "log" else masker.answer(text)
                else:
                    text = masker.fact(text)
                title = one_line(masker.fact(name)) + " (field)" * (name.lower() in _TITLES)
                yield Section(title, kind, stage, text, is_field=True)

    def _field(self, name: str) -> object:
        own = run_field(self._run, name)
        return task_field(self._task, name) if own is None else own

    def _read_diff(self, text: str) -> list[FileChange]:
        work_tree = self._run.work_tree
        return read_diff(
            text, lambda path: relative_paths(path, work_tree, Counter()), self._study.hunk_headings
        )

    def _note_caveats(self, sections: Sequence[Section]) -> None:
        if self._brief.is_own:
            self._note("own opening" if is_dialogue(self._run.steps) else "own prompt")
        if self._images.unreadable:
            self._note("unreadable images", str(self._images.unreadable))
        if self._images.absent:
            self._note("absent images", str(self._images.absent))
        for name in self._masker.names_left_in("\n".join(s.text for s in sections if s.kind != "task")):
            self._note("name left", name)

    def _note(self, kind: cautions.CaveatKind, detail: str = "") -> None:
        self._caveats.append(Caveat(kind, self._run.system, self._run.task, self._run.id, detail))


def task_section(brief: Brief, run: Run, images: RunImages) -> Section:
    text, placed = images.place(brief.text, run.prompt_images)
    return Section("Task", "task", "product", text, images=tuple(placed))


def _facts_section(stage: Stage, facts: Sequence[tuple[str, str]]) -> Section:
    # Further lines are indented, so that none can pass for another fact.
    lines = [f"{one_line(label)}: " + value.replace("\n", "\n  ") for label, value in facts if value]
    return Section(_DETAILS[stage], "facts", stage, "\n".join(lines))
