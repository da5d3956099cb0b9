"""Blinding every item again, while nobody has yet worked on any."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from reviewer.blinding.cautions import systems_apart
from reviewer.blinding.images import RunImages
from reviewer.blinding.items import task_section
from reviewer.blinding.survey import Survey
from reviewer.key.identity import RunLabel
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.model.item import make_item
from reviewer.organise.audit import Audit, audit_unless_stopped
from reviewer.organise.making.building import Recipe, StoreItems, blind_items, blinder_for
from reviewer.organise.making.gathering import survey_of
from reviewer.organise.making.practice import store_practice
from reviewer.organise.progress import Progress
from reviewer.organise.spool import Spool
from reviewer.review.sheets import without_stale_quotes
from reviewer.store.items import ItemRows, item_rows
from reviewer.store.study import Study


def is_frozen(study: Study) -> bool:
    return any(study.log.has(kind) for kind in ("judgment", "ruling", "packed"))


def reblind(
    study: Study, key: Key, words: Sequence[str], repositories: Mapping[str, str], progress: Progress
) -> tuple[int, Audit | None]:
    """Mask more words, or read changes in other repositories.

    Gives how many items changed, and the audit unless that was interrupted.
    """
    # As in `add`, the key is locked first and commits first, and the study is locked only to write.
    with Spool[ItemRows]() as spool, ExitStack() as study_lock, key.transaction():
        key.catch_up(study, study.log.length)
        _refuse_if_frozen(study)
        key.set("hide", list(dict.fromkeys([*key.get("hide"), *words])))
        key.set("repos", {**(key.get("repos") or {}), **repositories})
        key.set("audit", None)
        survey = survey_of(key, list(key.systems_by_run()), progress)
        changed = rebuild_items(study, key, survey, progress, spool.put)
        study_lock.enter_context(study.transaction())
        _refuse_if_frozen(study)
        finish_rebuilding(study, key, survey, store_items(study, spool))
        # The words stay in the key: each may well be a system's name.
        study.seal("reblinded", {"words": len(words), "changed": changed})
    return changed, audit_unless_stopped(study, key, progress)


def _refuse_if_frozen(study: Study) -> None:
    if is_frozen(study):
        raise ReviewerError(
            "its items are frozen, since a judgment or a packet exists",
            "Answers are tied to what was shown. To mask more, make a new study with --hide.",
            str(study.path.parent),
        )


def add_earlier_runs(
    key: Key, survey: Survey, earlier: Sequence[RunLabel], tasks: Collection[str], progress: Progress
) -> bool:
    """Complete a survey of new runs, enough to blind `tasks`. Gives whether other tasks' items would change.

    If they would, it is completed for every task.
    """
    wanted = {*tasks, *survey.tasks}
    # The warnings about --show compare the fields of all the runs.
    if (before := key.get("survey")) and not key.get("show"):
        survey.include(before, ((label.task, label.system) for label in earlier))
        if survey.summary() == before and not systems_apart(survey):
            survey_of(key, [label.id for label in earlier if label.task in wanted], progress, survey)
            return False
    survey_of(key, [label.id for label in earlier], progress, survey)
    return survey.summary() != before or bool(systems_apart(survey))


def rebuild_items(
    study: Study,
    key: Key,
    survey: Survey,
    progress: Progress,
    store: StoreItems,
    tasks: Collection[str] | None = None,
) -> int:
    """Blind every item again, or those of the tasks with these names. Then call `finish_rebuilding`.

    Only those that change go to `store`. Gives their number.
    """
    recipes, before, changed = _recipes_in_use(study, key, tasks), study.items.hashes(), 0

    def store_changed(batch: list[ItemRows]) -> None:
        nonlocal changed
        different = [rows for rows in batch if rows.sha256 != before[rows.code]]
        changed += len(different)
        store(different)

    blinder = blinder_for(key, survey, key.task_briefs(), study.revisions.at(1))
    if len(blind_items(key, blinder, recipes, store_changed, progress)) < len(recipes):
        cure = "Nothing was changed. Make a new study from all the runs instead."
        raise ReviewerError("blinding again would leave an item empty", cure, str(study.path.parent))
    return changed


def store_items(study: Study, spool: Spool[ItemRows]) -> set[str]:
    """Move the spooled items into the study. Gives their codes."""
    codes: set[str] = set()
    for batch in spool:
        study.items.put(batch)
        codes.update(rows.code for rows in batch)
    return codes


def finish_rebuilding(study: Study, key: Key, survey: Survey, stored: Collection[str]) -> None:
    """Bring practice items, files and drafts into line with the `stored` items, which were blinded again."""
    store_practice(study, key, survey.names, study.revisions.at(1), study.design.pairs)
    study.items.drop_unused_blobs()
    for reviewer, code, stage in study.drafts.places():
        is_practice = not study.items.find(code)
        if (is_practice or code in stored) and (draft := study.drafts.get(reviewer, code, stage)):
            revision, sheet = draft
            sheet = without_stale_quotes(sheet, () if is_practice else study.items.get(code).sections)
            if sheet != draft[1]:
                study.drafts.put(reviewer, code, stage, revision, sheet)


def update_prompts(
    study: Study, key: Key, survey: Survey, tasks: Collection[str], store: StoreItems
) -> dict[str, str]:
    """Give these tasks' items the prompts that the key now has. Gives the earlier hash of each that changed.

    The work stays exactly as it was, since notes point at its lines.
    """
    briefs = blinder_for(key, survey, key.task_briefs(), study.revisions.at(1)).briefs
    earlier = {}
    for code, task, labels in _recipes_in_use(study, key, tasks):
        old, prompts, blobs = study.items.get(code), [], dict[str, bytes]()
        for run in (key.run(label.id) for label in labels):
            prompts.append(task_section(briefs.of(run), run, images := RunImages()))
            blobs |= images.blobs
        if prompts[0] == prompts[-1]:
            del prompts[1:]
        else:  # the runs of this pair were asked different things
            prompts = [replace(prompts[0], side="a"), replace(prompts[1], side="b")]
        prompts = [prompt for prompt in prompts if prompt.text]
        kept = [section for section in old.sections if section.kind != "task"]
        new = make_item(code, task, [*prompts, *kept], points=old.points)
        if prompts and new.sha256 != old.sha256:
            store([item_rows(new, blobs)])
            earlier[code] = old.sha256
    return earlier


def _recipes_in_use(study: Study, key: Key, tasks: Collection[str] | None) -> list[Recipe]:
    labels, task_codes = {label.id: label for label in key.labels()}, study.items.tasks_of_open()
    return [
        Recipe(code, task_codes[code], [labels[run] for run in runs])
        for code, runs in key.runs_by_item().items()
        if code in task_codes and (tasks is None or labels[runs[0]].task in tasks)
    ]
