"""Bringing more runs, prompts or fields into a study under way. Its lock is held only to write them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from reviewer.blinding.fields import ShownField
from reviewer.blinding.plan import PlanItem
from reviewer.key.identity import SystemCount
from reviewer.key.key import Key, note_key_read
from reviewer.model.errors import ReviewerError
from reviewer.model.item import content_hashes
from reviewer.model.run import Task
from reviewer.model.text import count, listed
from reviewer.organise.audit import audit_unless_stopped, run_audit
from reviewer.organise.dealing import Reordering, Roster, deal, plan_reordering
from reviewer.organise.making.building import (
    blind_items,
    blind_unpaired,
    blinder_for,
    choose_recipes,
    record_survey,
)
from reviewer.organise.making.gathering import Sources, draw, gather
from reviewer.organise.making.joining import about_unused_columns, completed
from reviewer.organise.making.remembered import remember_tables
from reviewer.organise.making.repeats import Identical, find_identical
from reviewer.organise.making.summary import Summary, census_of, loads_of, summarise
from reviewer.organise.progress import Progress
from reviewer.organise.reblind import (
    add_earlier_runs,
    finish_rebuilding,
    is_frozen,
    rebuild_items,
    store_items,
    update_prompts,
)
from reviewer.organise.recording import record_change
from reviewer.organise.spool import Spool
from reviewer.repository.git import repository_paths
from reviewer.review.origins import record_same_as
from reviewer.store.entries import origin_from
from reviewer.store.items import ItemRows
from reviewer.store.study import Study


class _Unchanged(Exception):
    """Undoes the batch: there was nothing new, or this is a dry run."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary


@dataclass(frozen=True)
class _Dealing:
    lists: list[Reordering]
    identical: Identical


def add_runs(
    study: Study, key: Key, sources: Sources, repos: Sequence[str], progress: Progress, dry_run: bool = False
) -> Summary:
    with ExitStack() as scratch:
        study = scratch.enter_context(study.snapshot()) if dry_run else study
        spool = scratch.enter_context(Spool[ItemRows]())
        try:
            # The key commits first, and its batch counts only once the study's log names it, so a kill
            # between the two commits changes nothing.
            with ExitStack() as study_lock, key.transaction():
                key.begin_batch(study)
                addition = _Addition(study, key, sources, repos, spool, progress)
                if not addition.changes_anything:
                    raise _Unchanged(addition.summary())
                addition.make(study_lock)
                if dry_run:
                    raise _Unchanged(replace(addition.summary(), audit=run_audit(study, key, progress)))
                remember_tables(key, sources)
                key.set("audit", None)
        except _Unchanged as unchanged:
            return unchanged.summary
    key.confirm_batches()
    return replace(addition.summary(), audit=audit_unless_stopped(study, key, progress))


class _Addition:
    def __init__(
        self,
        study: Study,
        key: Key,
        sources: Sources,
        repos: Sequence[str],
        spool: Spool[ItemRows],
        progress: Progress,
    ) -> None:
        self._study, self._key, self._spool, self._progress = study, key, spool, progress
        held = key.get("repos") or {}
        key.set("repos", held | repository_paths(repos))
        self._earlier = key.labels()
        self._gathered = gather(key, sources, self._earlier, progress)
        self._intake = self._gathered.intake
        self._frozen = is_frozen(study)
        self._has_new_repos = key.get("repos") != held and not self._frozen
        if key.get("repos") != held and self._frozen:
            warning = "Scoring has begun, so --repo applies to new runs only."
            self._intake = self._intake.with_remarks((), [warning])
        self._briefs, kept = _late_briefs(key, self._gathered.briefs, self._frozen)
        if kept:
            names = listed((f'"{task}"' for task in kept), 3)
            warning = f"Scoring has begun, so these tasks keep the words they had: {names}."
            self._intake = self._intake.with_remarks((), [warning])
        self._with_fields = [run for run in self._earlier if run.id in self._gathered.new_fields]
        self._has_rebuilt = False
        self._systems: list[SystemCount] = []
        self._earlier_hashes: dict[str, str] = {}  # of items that were given their prompt late

    @property
    def changes_anything(self) -> bool:
        return bool(self._gathered.labels or self._briefs or self._with_fields or self._has_new_repos)

    def summary(self) -> Summary:
        updated = {
            "tasks": len(self._briefs),
            "runs": len(self._with_fields),
            "repositories": int(self._has_new_repos),
        }
        summary = summarise(
            self._study, self._systems or self._key.count_systems(), self._intake, len(self._gathered.labels)
        )
        return replace(summary, already_read=self._gathered.already_read, updated=updated)

    def make(self, study_lock: ExitStack) -> None:
        """The study stays locked until `study_lock` closes."""
        study, key = self._study, self._key
        items = self._blind()
        self._systems = key.count_systems()
        census = census_of(self._systems, study.items.count_open() + len(items), study.design.guess)
        entry = {
            "census": vars(census),
            "runs": len(self._gathered.labels),
            "late_systems": len(self._intake.late_systems),
            "prompts": len(self._briefs),
            "fields": len(self._with_fields),
            "earlier_hashes": self._earlier_hashes,
            "key_sha256": key.seal_batch(self._intake),
        }

        record_change(
            study,
            lambda: _deal(study, key, items),
            lambda dealing: self._write(dealing, entry),
            keep_locked=study_lock,
        )

    def _blind(self) -> list[PlanItem]:
        """Spool the new items and the old ones that change. Gives the new ones that can be reviewed."""
        study, key, gathered, progress = self._study, self._key, self._gathered, self._progress
        key.put_briefs(self._briefs)
        survey, old_tasks = gathered.survey, {label.task for label in self._earlier}
        touched = {*self._briefs, *(label.task for label in (*self._with_fields, *gathered.labels))}
        touched = old_tasks if self._has_new_repos else touched & old_tasks
        changes_all = add_earlier_runs(key, survey, self._earlier, touched, progress)
        if not self._frozen and (changes_all or touched):
            # Nobody has seen the old items, so all can be masked alike, with the new names too.
            rebuild_items(study, key, survey, progress, self._spool.put, None if changes_all else touched)
            self._has_rebuilt = True
        elif self._briefs:
            self._earlier_hashes = update_prompts(study, key, survey, self._briefs, self._spool.put)
        recipes = choose_recipes(key, gathered, self._earlier, study.design.pairs)
        blinder = blinder_for(key, survey, key.task_briefs(), study.revisions.at(1))
        record_survey(key, blinder)
        items = blind_items(key, blinder, recipes, self._spool.put, progress)
        blind_unpaired(key, blinder, gathered.labels, recipes)

        late = {label.system for label in gathered.labels} - {label.system for label in self._earlier}
        self._intake = replace(self._intake, late_systems=sorted(late) if self._frozen else [])
        notices = about_unused_columns(key, gathered.briefs, study.rubric)
        self._intake = self._intake.with_remarks(notices, [*blinder.warnings, *self._cautions(items)])
        return items

    def _cautions(self, items: Sequence[PlanItem]) -> Iterator[str]:
        study = self._study
        answered = study.log.items_with("judgment", role="reviewer")
        begun = (
            {task for code, task in study.items.tasks_of_open().items() if code in answered}
            if answered
            else ()
        )
        if late := self._intake.late_systems:
            yield (
                f"{listed(late)} came after scoring began. Reviewers may tell a new system's runs "
                "by their late arrival, and the report will say so."
            )
        elif joining := sum(item.task in begun for item in items):
            yield f"Reviewers may notice {count(joining, 'late item')} on tasks they had begun."
        if scored := self._scored_without_prompt():
            yield (
                f"{count(len(scored), 'item')} had been scored without what the task table now says. Those "
                "answers stand, and the report marks them; `reviewer retract` has them scored again."
            )
        if self._frozen and self._has_late_shown_field():
            yield "Scoring has begun, so what --show puts on the earlier items stays as it was."
        if study.log.has("packed") and (items or self._earlier_hashes):
            yield "Packets already sent lack what was added. Merge them, then pack again."
        if study.unblinded and items:
            yield "The study is unblinded, so judgments of the new runs will be marked as such."

    def _scored_without_prompt(self) -> list[str]:
        judgments = self._study.log.judgments_on(list(self._earlier_hashes))
        return sorted({judgment.item for judgment in judgments if not judgment.retracted})

    def _has_late_shown_field(self) -> bool:
        shown = {ShownField.parse(option).name.partition(".")[0] for option in self._key.get("show")}
        given = [self._gathered.briefs[task].fields for task in self._briefs]
        given += [self._gathered.new_fields[run.id] for run in self._with_fields]
        return any(shown & fields.keys() for fields in given)

    def _write(self, dealing: _Dealing, entry: Mapping[str, Any]) -> None:
        study = self._study
        if self._has_rebuilt and is_frozen(study):
            cause = "scoring began while the earlier items were being blinded again"
            raise ReviewerError(
                cause, "Nothing was changed. Give the same command again.", str(study.path.parent)
            )
        stored = store_items(study, self._spool)
        if self._has_rebuilt:
            finish_rebuilding(study, self._key, self._gathered.survey, stored)
        for reordering in dealing.lists:
            reordering.store(study)
        if dealing.lists:
            study.hide_order_of_arrival()
        study.seal("added", {**entry, "scored_without_prompt": self._scored_without_prompt()})
        if dealing.identical.codes():
            record_same_as(study, *dealing.identical)
        note_key_read(study, "add")


def _late_briefs(key: Key, given: Mapping[str, Task], frozen: bool) -> tuple[dict[str, Task], list[str]]:
    """What changes for tasks that the study has, and which of them keep other words than those given."""
    held, changed, kept = key.task_briefs(), {}, []
    for task in sorted(given.keys() & key.task_codes()):
        before = held.get(task, Task())
        after = completed(before, given[task], keep_words=frozen)
        if after != before:
            changed[task] = after
        if after != completed(before, given[task], keep_words=False):
            kept.append(task)
    return changed, kept


def _deal(study: Study, key: Key, items: Sequence[PlanItem]) -> _Dealing:
    if not items:
        return _Dealing([], Identical({}, []))
    roster, design, rng = Roster.of(study), study.design, draw(key, "plan")
    tasks = {item.task for item in items}
    old = {code: task for code, task in study.items.tasks_of_open().items() if task in tasks}
    system_of, runs_of = (key.systems_by_run(), key.runs_by_item()) if old else ({}, {})
    systems = {code: "|".join(system_of[run] for run in runs_of[code]) for code in old}
    origins = {entry.item: origin_from(entry).basis for entry in study.log.entries_on(list(old), "origin")}
    holders, assigned = defaultdict(set), set()
    for slot in study.assignments.on(list(old)):
        assigned.add(slot.item)
        if not slot.third_opinion and slot.reviewer in roster.reviewers:
            holders[slot.task].add(slot.reviewer)

    def stored(codes: Collection[str]) -> list[PlanItem]:
        return [
            PlanItem(code, old[code], systems[code], content_hashes(study.items.get(code))) for code in codes
        ]

    # A task with a new item is dealt whole, so answers that it took from an earlier study no longer serve.
    reopened = [code for code in sorted(old) if origins.get(code) == "reused" and code not in assigned]
    identical = Identical({}, [])
    if design.once:
        identical = find_identical(items, stored([code for code in old if origins.get(code) != "same-as"]))
    copied = identical.codes()
    items = [*(item for item in items if item.code not in copied), *stored(reopened)]
    # A task that --human-share left to the judges stays with them.
    for_judges = {task for code, task in old.items() if code not in origins} if design.human_share < 1 else ()
    panels = {task: holders[task] for task in {*holders, *for_judges}}
    shares = deal(items, roster, design, rng, panels, loads_of(study))
    return _Dealing([plan_reordering(study, *share, rng, systems) for share in shares.items()], identical)
