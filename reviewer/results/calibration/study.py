"""Calibration within a study. The key is opened only when something in it is needed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path

from reviewer.judges.record import asked_orders, definition_of, known_judge, open_failures
from reviewer.key.identity import Identity
from reviewer.key.key import Key, note_key_read
from reviewer.model.errors import ReviewerError
from reviewer.model.item import Stage
from reviewer.model.record import SETTLED
from reviewer.model.rubric import Answer, Rubric
from reviewer.model.text import count, listed
from reviewer.results.calibration.evidence import Candidate, Case, Evidence
from reviewer.results.calibration.figures import MARGIN, WRITTEN_BY, Against, Calibration
from reviewer.results.calibration.measure import measure
from reviewer.results.calibration.questions import kind_of
from reviewer.results.calibration.splits import aacr_halves, is_aacr, split_by
from reviewer.results.dataset import Dataset
from reviewer.review.settling import Standing
from reviewer.review.standings import Standings
from reviewer.review.work import visible_stages
from reviewer.store.location import KEY_FILE
from reviewer.store.study import Study

_AACR_CRITERION = "valid"


def calibrate_study(
    study: Study,
    key_path: Path | None = None,
    *,
    against: Against | None = None,
    by: str | None = None,
    judge: str | None = None,
    margin: float = MARGIN,
) -> Calibration:
    """By default against people, or against the reference labels while no person has answered."""
    has_key = bool(key_path) or study.path.with_name(KEY_FILE).is_file()
    people_answered = study.log.has("judgment", role="reviewer") or study.log.has("ruling")
    standard: Against = against or ("reference" if has_key and not people_answered else "humans")
    needs_key = standard == "reference" or by is not None
    wants_key = needs_key or (has_key and (study.unblinded or _AACR_CRITERION in study.rubric.by_id))
    with Key.open(study, key_path) if wants_key else nullcontext() as key:
        found = study.at_one_moment(
            lambda study: _calibrate(study, Dataset(study, key), _models(study, judge), standard, by, margin)
        )
    if not found.items:
        raise _no_standard(study, against)
    if needs_key or found.by:
        note_key_read(study, "calibrate")
    return found


def calibrations_of(judge: str, study: Study, key: Key) -> list[Calibration]:
    """To stand beside a comparison on that judge's answers."""
    return study.at_one_moment(lambda study: calibrations(study, Dataset(study, key), judge))


def calibrations(study: Study, dataset: Dataset, judge: str | None = None) -> list[Calibration]:
    """One for each standard that there is, and someone to hold to it: people, then reference labels.

    `dataset` holds people's answers, never a judge's. If it holds runs,
    the caller answers for the record of a sealed key. With `judge`, that model alone is measured.
    """
    models = _models(study, judge)
    standards: dict[Against, bool] = {"humans": bool(models), "reference": dataset.is_labelled}
    found = [
        _calibrate(study, dataset, models, against, None, MARGIN, reviewers=judge is None)
        for against, possible in standards.items()
        if possible
    ]
    return [each for each in found if each.items and any(j.kind != "floor" for j in each.judges.values())]


def _calibrate(
    study: Study,
    dataset: Dataset,
    models: list[Candidate],
    against: Against,
    by: str | None,
    margin: float,
    reviewers: bool = True,
) -> Calibration:
    rubric, sealed, left_out = dataset.rubric, not study.unblinded, Counter[str]()
    cases = [
        Case(
            standing.item.code,
            standing.item.task,
            _final_answers(rubric, standing, left_out)
            if against == "humans"
            else _labels(rubric, runs, left_out),
            {opinion.author: opinion.independent for opinion in standing.opinions},
            () if sealed else tuple(run.system for run in runs),
            frozenset(judgment.author for judgment in standing.judgments if judgment.swapped),
        )
        for standing, runs in dataset.in_gist()
        # Only what a judge is shown: agreeing that an empty run is worst would be free credit.
        if standing.item.state == "open"
    ]
    runs = [dataset.runs_of(case.code) for case in cases] if dataset.runs else []
    splits = {WRITTEN_BY: aacr_halves(runs), **({by: split_by(by, runs, sealed)} if by else {})}
    notes = [f"Left out: {count(number, 'answer')} {why}." for why, number in left_out.items()]
    if splits[WRITTEN_BY]:
        notes += _aacr_notes([run for each in runs for run in each])
    if sealed and models:
        notes.append("Whether a judge favours a system is tested once the study is unblinded.")
    evidence = Evidence(
        rubric=rubric,
        against=against,
        cases=cases,
        candidates=[*models, *(_reviewers(cases) if reviewers and against == "reference" else ())],
        lengths=cache(partial(_lengths, study)),
        splits={field: values for field, values in splits.items() if values},
        notes=notes,
    )
    return measure(evidence, margin)


def _models(study: Study, only: str | None) -> list[Candidate]:
    models = []
    for name in [known_judge(study, only)] if only else study.people("judge"):
        opinions = {
            each.item.code: each.opinions[0] for each in Standings(study, judge=name) if each.opinions
        }
        definition = definition_of(study, name)
        models.append(
            Candidate(
                name=name,
                kind="model",
                answers={item: opinion.answers for item, opinion in opinions.items()},
                failures={asked: failure.reason for asked, failure in open_failures(study, name).items()},
                orders={item: both for item, o in opinions.items() if (both := asked_orders(o, study.rubric))}
                if study.design.pairs
                else {},
                model=definition.model if definition else "",
                prompt_sha256=definition.prompt_sha256 if definition else "",
            )
        )
    return models


def _reviewers(cases: Sequence[Case]) -> list[Candidate]:
    answers: dict[str, dict[str, dict[str, Answer]]] = {}
    for case in cases:
        for name, given in case.people.items():
            if given:
                answers.setdefault(name, {})[case.code] = dict(given)
    return [Candidate(name, "reviewer", answers[name]) for name in sorted(answers)]


def _final_answers(rubric: Rubric, standing: Standing, left_out: Counter[str]) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    for name, final in standing.finals.items():
        if final.basis == "disputed":
            left_out["in dispute, which flatters a judge until there is a ruling"] += 1
        elif final.basis == "pending" and any(name in opinion.sources for opinion in standing.opinions):
            left_out["still awaiting a reviewer"] += 1
        elif final.basis == "unscorable":
            left_out["ruled unscorable"] += 1
        elif final.basis in SETTLED:
            if final.answer is not None:
                answers[name] = final.answer
            elif final.value is not None and kind_of(rubric.by_id[name]) == "scale":
                answers[name] = float(final.value)
            elif rubric.by_id[name].type != "text":
                left_out["where reviewers differ within the tolerance, and no one option stands"] += 1
    return answers


def _labels(rubric: Rubric, runs: Sequence[Identity], left_out: Counter[str]) -> dict[str, Answer]:
    """A label is of one run, so a pair has none."""
    labels = {}
    for name, label in runs[0].reference.items() if len(runs) == 1 else ():
        if name in rubric.by_id and label not in (None, ""):
            try:
                labels[name] = rubric.by_id[name].parse(label)
            except ReviewerError:
                left_out[f"among the reference labels that {name} does not allow"] += 1
    return labels


def _lengths(study: Study, code: str, stage: Stage) -> tuple[float, ...]:
    sections = study.items.get(code, visible_stages(study, stage)).sections
    work = [section for section in sections if section.kind not in ("task", "facts")]
    sides = ("a", "b") if study.design.pairs else ("",)
    return tuple(sum(len(section.text) for section in work if section.side == side) for side in sides)


def _aacr_notes(runs: Sequence[Identity]) -> Iterator[str]:
    yield (
        "This is judging AACR-Bench's given comments, not its leaderboard's task of finding them. "
        "The data is public, and a model may have been trained on it."
    )
    hashes = sorted({run.source_sha256 for run in runs if is_aacr(run)})
    yield f"AACR-Bench was read from sha256 {listed(hashes)}."


def _no_standard(study: Study, against: Against | None) -> ReviewerError:
    people = "Have people score some items and settle their disputes"
    labels = f"give the runs a `reference` for {listed(study.rubric.by_id)} when making the study"
    cause, cure = {
        "humans": ("people have no final answers yet", f"{people}, or pass --against reference."),
        "reference": ("no item has a reference label", f"Pass --against humans, or {labels}."),
        None: ("there is nothing yet to measure a judge against", f"{people}, or try --against reference."),
    }[against]
    return ReviewerError(cause, cure, str(study.path.parent))
