"""Blinding every item again, while nobody has yet worked on any."""

from collections.abc import Sequence
from contextlib import ExitStack

from reviewer.blinding.survey import Survey
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.organise.audit import Audit, run_audit
from reviewer.organise.making.building import Recipe, blinder_for, build_items
from reviewer.organise.making.gathering import survey_of
from reviewer.organise.making.practice import store_practice
from reviewer.organise.progress import Progress
from reviewer.store.study import Study


def is_frozen(study: Study) -> bool:
    return any(study.log.has(kind) for kind in ("judgment", "ruling", "packed"))


def reblind(study: Study, key: Key, words: Sequence[str], progress: Progress) -> tuple[int, Audit]:
    """Mask more words. Gives how many items changed, and the new audit."""
    # The key is locked first, as in `add`, and commits first.
    with ExitStack() as later, key.transaction():
        later.enter_context(study.transaction())
        if is_frozen(study):
            raise ReviewerError(
                "its items are frozen, since a judgment or a packet exists",
                "Answers are tied to what was shown. To mask more, make a new study with --hide.",
                str(study.path.parent),
            )
        before = {head.sha256 for head in study.items.heads()}
        key.set("hide", list(dict.fromkeys([*key.get("hide"), *words])))
        rebuild_items(study, key, survey_of(key, list(key.systems_by_run()), progress), progress)
        changed = sum(head.sha256 not in before for head in study.items.heads())
        # The words stay in the key: each may well be a system's name.
        study.seal("reblinded", {"words": len(words), "changed": changed})
        return changed, run_audit(study, key, progress)


def rebuild_items(study: Study, key: Key, survey: Survey, progress: Progress) -> None:
    """Under the codes that they already have."""
    recipes = _recipes_in_use(study, key)
    study.items.clear_sections()
    blinder = blinder_for(key, survey, key.task_briefs(), study.revisions.at(1))
    if len(build_items(study, key, blinder, recipes, progress)) < len(recipes):
        cure = "Nothing was changed. Make a new study from all the runs instead."
        raise ReviewerError("blinding again would leave an item empty", cure, str(study.path.parent))
    store_practice(study, key, survey.names, study.revisions.at(1), study.design.pairs)


def _recipes_in_use(study: Study, key: Key) -> list[Recipe]:
    labels, tasks = {label.id: label for label in key.labels()}, study.items.tasks_of_open()
    return [
        Recipe(code, tasks[code], [labels[run] for run in runs])
        for code, runs in key.runs_by_item().items()
        if code in tasks
    ]
