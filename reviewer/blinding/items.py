"""Building what reviewers see from an allow-list: task, change, answer, details and steps."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from reviewer.blinding import cautions
from reviewer.blinding.diffs import read_diff
from reviewer.blinding.fields import field_text
from reviewer.blinding.masks.boilerplate import trim
from reviewer.blinding.masks.harness_files import FOLDERS, harness_files
from reviewer.blinding.masks.masker import Masker, Vocabulary
from reviewer.blinding.masks.names import HiddenWords, Names
from reviewer.blinding.masks.paths import relative_paths
from reviewer.blinding.masks.tool_names import ToolNames
from reviewer.blinding.steps import shown_steps, steps_section
from reviewer.blinding.survey import COMMENTS, Survey
from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.model.item import ItemState, Section
from reviewer.model.run import Run, Task
from reviewer.model.text import one_line

NO_ANSWER = Section("Answer", "prose", "product", "(The run ended without a final answer.)")
_NO_TASK = Task()


@dataclass(frozen=True, slots=True)
class BlindOptions:
    hide: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    process: bool = False  # the rubric has process criteria


class Blinded(NamedTuple):
    sections: tuple[Section, ...]
    state: ItemState
    masked: Mapping[str, int]  # by kind, such as "name" or "secret"
    withheld: tuple[str, ...]  # the harness's own files, left out of the change


class Blinder:
    """Blinds the runs that a survey has seen. Its warnings name systems: they are for the organiser."""

    def __init__(self, survey: Survey, tasks: Mapping[str, Task], options: BlindOptions) -> None:
        self._survey, self._tasks, self._options = survey, tasks, options
        names = Names(survey.names - {""}, hints=survey.formats)
        folders = tuple(filter(names.occur_in, FOLDERS))
        self._words = Vocabulary(names, HiddenWords(options.hide), ToolNames(survey.tool_names), folders)
        self._reasoning = survey.supplied_by_all("reasoning", among="steps")
        self._accounts = survey.supplied_by_all("answer", among="change")
        self._hunk_headings = survey.supplied_by_all("hunk headings", among="hunks")

        every_task = {task for facts in survey.systems.values() for task in facts.tasks}
        self._unnamed = survey.tasks_of_comments | survey.tasks_named_after_runs
        self._unnamed |= survey.tasks_named_after_files & cautions.lone_tasks(survey)
        if cautions.systems_apart(survey):
            self._unnamed = every_task
        self._briefs: dict[str, str] = {}

        self.gaps = list(cautions.gaps(survey, options.process))
        bare = every_task - survey.prompts.keys() - survey.tasks_of_comments
        self.warnings: list[str] = [
            *cautions.about_tasks(
                survey, [t for t in bare if not tasks.get(t, _NO_TASK).prompt.strip()], tasks
            ),
            *cautions.about_sections(survey, options.process),
            *cautions.about_fields(survey, options.show),
        ]

    def task_sections(self, task: str) -> tuple[Section, ...]:
        """The same for every run of the task. Nothing, where nothing can safely be said of it."""
        brief = self._brief(task)
        _refuse_if_huge(len(brief), f"task {task}")
        return (Section("Task", "task", "product", brief),) if brief else ()

    def blind(self, run: Run) -> Blinded:
        brief = self._brief(run.task)
        changes = read_diff(
            run.diff, lambda path: relative_paths(path, run.work_tree, Counter()), self._hunk_headings
        )
        withheld = tuple(sorted(harness_files(changes, brief)))
        changes = [change for change in changes if change.new not in withheld]

        given = "\n".join([brief, *(value for _, value in run.context)])
        masker = Masker(self._words, run.work_tree, given, changes, withheld)
        sections = self._sections(run, masker, bool(changes))
        _refuse_if_huge(sum(len(section.text) for section in sections), run.source or f"run {run.id}")
        state: ItemState = "open" if sections else "unreviewed" if run.metadata_only else "empty"
        return Blinded(sections, state, dict(masker.masked), withheld)

    def _sections(self, run: Run, masker: Masker, changed: bool) -> tuple[Section, ...]:
        parts = self._survey.systems[run.system].parts
        process = self._options.process
        answered = bool(run.output.strip())
        steps = shown_steps(run, self._reasoning)
        acted = any(step.kind != "user" for step in steps)
        # Only where its system records changes does the lack of one mean that none was made.
        change_expected = "change" in parts and run.task in self._survey.tasks_with_changes

        product: Section | None
        if changed:
            product = Section("Change", "diff", "product", masker.change())
        elif answered and run.format == COMMENTS:
            product = Section("Comment", "prose", "product", masker.comment(run.output))
        elif answered:
            product = Section("Answer", "prose", "product", masker.answer(run.output))
        elif change_expected or not acted:
            product = None
        elif process and "answer" in parts:
            product = NO_ANSWER
        else:
            product, acted = steps_section(steps, "product", masker), False
        if product is None or not product.text:
            return ()

        sections: list[Section | None] = [product]
        if facts := "\n".join(self._facts(run, masker, unchanged=change_expected and not changed)):
            sections.append(Section("Details", "facts", "product", facts))
        if process and acted:
            sections.append(steps_section(steps, "process", masker))
        if process and changed and answered and self._accounts:
            sections.append(Section("Account", "prose", "process", masker.step(run.output, "speech")))
        return tuple(section for section in sections if section and section.text)

    def _facts(self, run: Run, masker: Masker, unchanged: bool) -> Iterator[str]:
        facts = [("Change", "none was made")] if unchanged else []
        facts += run.context
        facts += [(name, field_text(run, name)) for name in self._options.show]
        for label, value in facts:
            if value:
                # Further lines are indented, so that none can pass for another fact.
                yield f"{one_line(label)}: " + masker.fact(value).replace("\n", "\n  ")

    def _brief(self, name: str) -> str:
        if name not in self._briefs:
            task = self._tasks.get(name, _NO_TASK)
            masker = Masker(self._words)
            parts = [masker.plain(trim(task.prompt)) or self._prompt_from_runs(name, masker)]
            for heading, text in (
                ("Rules", task.rules),
                ("Success", task.success),
                ("Guidance", task.guidance),
            ):
                if text.strip():
                    parts.append(f"## {heading}\n\n{masker.plain(trim(text))}")
            self._briefs[name] = "\n\n".join(filter(None, parts))
        return self._briefs[name]

    def _prompt_from_runs(self, task: str, masker: Masker) -> str:
        prompt = self._survey.prompts.get(task)
        if prompt is None:
            tells = task in self._unnamed or "://" in task or self._words.names.occur_in(task)
            return "" if tells else masker.plain(task)
        # A name in a prompt that several systems were given is its subject. In one system's, it may not be.
        return masker.plain(prompt.text) if prompt.shared else masker.prompt(prompt.text, prompt.work_tree)


def _refuse_if_huge(characters: int, place: str) -> None:
    if characters > limits.ITEM_CHARACTERS:
        raise ReviewerError(
            f"it would show {characters:,} characters, and an item can hold {limits.ITEM_CHARACTERS:,}",
            "Take generated files or long output out of it, or leave it out of the study.",
            one_line(place),
        )
