"""Where one system loses to another. It counts and quotes, and infers no cause."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.rubric import Criterion, Option
from reviewer.model.text import listed
from reviewer.results.comparison.figures import Interval
from reviewer.results.comparison.winners import highest_first
from reviewer.results.dataset import Dataset, require_unblinded
from reviewer.results.explanation.reviewed import Remark, ReviewedRun, ReviewedStudy
from reviewer.stats.arrays import Floats
from reviewer.stats.clustered import share_interval
from reviewer.stats.paired import mean_of
from reviewer.store.study import Study

_TIED = 1e-9
_PROMPTS_READ = 50


class Share(NamedTuple):
    n: int
    d: int  # the system's reviewed runs
    ci: Interval | None


Shares = Mapping[str, Mapping[str, Share]]  # by kind, then by system


class WinsAndLosses(NamedTuple):
    """Over the tasks that both systems have a value for."""

    won: int
    tied: int
    lost: int
    difference: float | None  # as a share of the scale
    ci: Interval | None


@dataclass(frozen=True)
class Loss:
    """One task."""

    task: str
    difference: float | None  # the system's score less its rival's; None where there is no rival
    score: float | None
    versus_score: float | None
    items: tuple[str, ...]  # the system's own first
    remarks: tuple[Remark, ...]  # on the system's runs, or on their pairs
    answers: tuple[str, ...]  # the failing options that its runs were given
    is_empty: bool  # the system produced nothing
    # In a pair study, the side that the system has in the item of each remark.
    sides: tuple[str, ...]
    prompt: str = ""  # read only for the first few

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(each.about for each in self.remarks if each.kind == "tag"))

    def to_json(self) -> dict[str, Any]:
        figures = ("task", "difference", "score", "versus_score", "items", "answers", "tags")
        return {
            **{name: getattr(self, name) for name in figures},
            "notes": list(dict.fromkeys(each.text for each in self.remarks if each.text)),
            "remarks": [each._asdict() for each in self.remarks],
        }


@dataclass(frozen=True)
class Explanation:
    system: str
    versus: str | None  # None where the study has one system
    criterion: str | None  # None for the overall score
    tally: WinsAndLosses
    criteria: Mapping[str, WinsAndLosses]  # worst first
    tags: Shares  # each of these has the kinds that mark the system out first
    tags_after_unblinding: Shares
    answers: Shares  # failing options, as ID.OPTION
    labels: Mapping[str, str]  # for those
    losses: tuple[Loss, ...]  # worst first
    # Where no task has a score for both systems: the system's lowest, or those that have remarks.
    lowest: tuple[Loss, ...]

    def to_json(self) -> dict[str, Any]:
        kinds = {
            "tags": self.tags,
            "tags_after_unblinding": self.tags_after_unblinding,
            "answers": self.answers,
        }

        def each_share(shares: Shares, part: Callable[[Share], object]) -> dict[str, object]:
            return {
                kind: {system: part(share) for system, share in own.items()} for kind, own in shares.items()
            }

        return {
            "system": self.system,
            "versus": self.versus,
            "criterion": self.criterion,
            **{name: getattr(self.tally, name) for name in ("won", "tied", "lost")},
            "criteria": {name: tally._asdict() for name, tally in self.criteria.items()},
            "losses": [loss.to_json() for loss in self.losses],
            "lowest": [loss.to_json() for loss in self.lowest],
            **{name: each_share(own, lambda s: {"n": s.n, "d": s.d}) for name, own in kinds.items()},
            "intervals": {name: each_share(own, lambda share: share.ci) for name, own in kinds.items()},
        }


def explain_study(
    study: Study, key: Key, system: str | None = None, versus: str | None = None, criterion: str | None = None
) -> Explanation:
    require_unblinded(study)
    return study.at_one_moment(
        lambda study: explain(ReviewedStudy(Dataset(study, key), compares=False), system, versus, criterion)
    )


def explain(
    study: ReviewedStudy, system: str | None = None, versus: str | None = None, criterion: str | None = None
) -> Explanation:
    """By default on the overall score, and the last system against the first."""
    table, rubric = study.table, study.evidence.rubric
    is_pairs = study.evidence.pairs is not None
    valued = study.valued_criteria
    if criterion is not None and rubric.criterion(criterion).id not in valued:
        cure = f"Choose from {listed(valued, 20)}." if valued else "Leave --criterion out."
        raise ReviewerError(f"{criterion} gives a run no score to lose on", cure, "--criterion")
    criterion = criterion or study.main_criterion
    scores = table.scores(criterion)
    system, versus = rivals(table.system_means(scores), system, versus)

    gaps = table.differences(criterion, system, versus) if versus else np.full(len(table.tasks), np.nan)
    criteria = {
        name: _tally(table.differences(name, system, versus) / table.width(name)) for name in valued if versus
    }
    failing = {
        f"{each.id}.{option.id}": (each, option) for each in rubric.criteria for option in _failing(each)
    }
    answers_of = _Failings(failing)

    def loss(place: int) -> Loss:
        own, other = (scores[table.row[name], place] if name else np.nan for name in (system, versus))
        if is_pairs and versus:  # their own meetings, whatever other pairs the task has
            own, other = (1 + gaps[place]) / 2, (1 - gaps[place]) / 2
        figures = [float(each) if np.isfinite(each) else None for each in (gaps[place], own, other)]
        return _loss(study, table.tasks[place], system, versus, figures, answers_of)

    losses = tuple(loss(place) for place in np.argsort(gaps, kind="stable").tolist() if gaps[place] < -_TIED)
    lowest: tuple[Loss, ...] = ()
    if not np.isfinite(gaps).any():
        own, best = scores[table.row[system]], (rubric.by_id[criterion].span or (0, 1))[1] if criterion else 1
        found = map(loss, np.argsort(own, kind="stable").tolist())
        lowest = tuple(
            each for each in found if each.remarks or (each.score is not None and each.score < best)
        )

    def shares(kinds_of: Callable[[ReviewedRun], Collection[str]]) -> Shares:
        return _shares(study, kinds_of, system, versus)

    def tags_of(run: ReviewedRun, blind: bool) -> set[str]:
        return {each.about for each in study.remarks_about(run) if each.kind == "tag" and each.blind == blind}

    is_tagged = bool(study.dataset.tags)
    return Explanation(
        system=system,
        versus=versus,
        criterion=criterion,
        tally=_tally(gaps / table.width(criterion)),
        criteria=dict(sorted(criteria.items(), key=lambda each: each[1].difference or 0.0)),
        tags=shares(lambda run: tags_of(run, True)) if is_tagged else {},
        tags_after_unblinding=shares(lambda run: tags_of(run, False)) if is_tagged else {},
        answers=shares(answers_of),
        labels={name: _label(*each) for name, each in failing.items()},
        losses=_with_prompts(study, losses),
        lowest=_with_prompts(study, lowest),
    )


def rivals(
    means: Mapping[str, float | None], system: str | None, versus: str | None
) -> tuple[str, str | None]:
    """The two that were named. By default, the last and the first."""

    def known(name: str, option: str) -> str:
        found = name if name in means else {each.casefold(): each for each in means}.get(name.casefold())
        if found is None:
            cure = f"{did_you_mean(name, means)}Systems: {listed(sorted(means), 20)}."
            raise ReviewerError(f'there is no system "{name}"', cure, option)
        return found

    system, versus = system and known(system, "--system"), versus and known(versus, "--versus")
    order = [name for name in highest_first(means) if name not in (system, versus)]
    if system == versus is not None or not (system or order):
        raise ReviewerError(
            f"{versus} cannot be set against itself", "Name two systems, or none.", "--versus"
        )
    system = system or ([name for name in order if means[name] is not None] or order)[-1]
    return system, versus or next((name for name in order if name != system), None)


def won_tied_lost(gaps: Floats) -> tuple[int, int, int]:
    return int(np.sum(gaps > _TIED)), int(np.sum(np.abs(gaps) <= _TIED)), int(np.sum(gaps < -_TIED))


def _tally(gaps: Floats) -> WinsAndLosses:
    found = mean_of(gaps[np.isfinite(gaps)])
    ci = found.ci and (max(-1.0, found.ci[0]), min(1.0, found.ci[1]))
    return WinsAndLosses(*won_tied_lost(gaps), found.value, ci)


def _loss(
    study: ReviewedStudy,
    task: str,
    system: str,
    versus: str | None,
    figures: Sequence[float | None],
    answers_of: Callable[[ReviewedRun], Collection[str]],
) -> Loss:
    own, other = (
        [run for run in study.by_task[task] if run.scored.system == name] for name in (system, versus)
    )
    items, theirs = (
        [item for run in own for item in run.items],
        [code for run in other for code, _ in run.items],
    )
    if study.evidence.pairs is not None and versus:
        items, theirs = [item for item in items if item[0] in theirs], []
    remarks = {
        each: side for code, side in items for each in study.remarks_on(code) if each.side in ("", side)
    }
    difference, score, versus_score = figures
    return Loss(
        task=task,
        difference=difference,
        score=score,
        versus_score=versus_score,
        items=(*(code for code, _ in items), *theirs),
        remarks=tuple(remarks),
        answers=tuple(dict.fromkeys(name for run in own for name in answers_of(run))),
        is_empty=bool(own) and all(run.scored.empty for run in own),
        sides=tuple(remarks.values()),
    )


def _with_prompts(study: ReviewedStudy, losses: Sequence[Loss]) -> tuple[Loss, ...]:
    first = [replace(each, prompt=study.prompt_of(each.items)) for each in losses[:_PROMPTS_READ]]
    return (*first, *losses[_PROMPTS_READ:])


def _failing(criterion: Criterion) -> Iterator[Option]:
    """The options that speak against a run. A checklist's that earn a score do so by being left unticked."""
    for option in () if criterion.is_preference else criterion.options:
        is_low = option.value is not None and criterion.scaled(option.value) <= 0.5
        names_a_fault = criterion.span is None and (criterion.when or option.needs_note)
        if criterion.type == "checklist" or option.critical or is_low or names_a_fault:
            yield option


def _is_earned(criterion: Criterion, option: Option) -> bool:
    return criterion.type == "checklist" and (option.value or 0.0) > 0


def _label(criterion: Criterion, option: Option) -> str:
    return f"{criterion.id}: {'not ' * _is_earned(criterion, option)}{option.label}"


class _Failings:
    """Gives the failing options in a run's final answers or, where reviewers differ, in any of theirs."""

    def __init__(self, failing: Mapping[str, tuple[Criterion, Option]]) -> None:
        self._options: defaultdict[str, list[tuple[str, str, bool]]] = defaultdict(list)
        self._known: dict[tuple[int, ...], list[str]] = {}  # runs that were answered alike share their parts
        for name, (criterion, option) in failing.items():
            self._options[criterion.id].append((name, option.id, _is_earned(criterion, option)))

    def __call__(self, run: ReviewedRun) -> list[str]:
        key = run.is_reviewed, id(run.scored.finals), *map(id, run.scored.ratings)
        if key not in self._known:
            self._known[key] = self._find(run)
        return self._known[key]

    def _find(self, run: ReviewedRun) -> list[str]:
        found = []
        for name, options in self._options.items() if run.is_reviewed and run.scored.finals else ():
            final = run.scored.finals[name]
            answers = [final.answer]
            if final.answer is None and final.basis not in ("not-asked", "unscorable"):
                answers = [own[name].answer for _, own in run.scored.ratings if name in own]
            for answer in filter(lambda answer: answer is not None, answers):
                chosen = answer if isinstance(answer, list) else [answer]
                found += [kind for kind, option, is_earned in options if (option in chosen) != is_earned]
        return found


def _shares(
    study: ReviewedStudy, kinds_of: Callable[[ReviewedRun], Collection[str]], system: str, versus: str | None
) -> Shares:
    """A run counts as reviewed if somebody answered on it, or gave it one of these kinds."""
    table, places = study.table, defaultdict(list)
    counted = np.array([run.is_reviewed for run in study.runs], np.bool_)
    for place, run in enumerate(study.runs):
        for kind in kinds_of(run):
            places[kind].append(place)
    for own in places.values():
        counted[own] = True
    among = {name: np.flatnonzero(counted & (table.system == row)) for name, row in table.row.items()}
    found: dict[str, dict[str, Share]] = {}
    for kind, own in places.items():
        has_it, found[kind] = np.zeros(counted.size, np.bool_), {}
        has_it[own] = True
        for name, runs in among.items():
            hits = has_it[runs]
            found[kind][name] = Share(int(hits.sum()), hits.size, share_interval(hits, table.task[runs]))

    def excess(kind: str) -> tuple[float, int, str]:
        own, other = found[kind][system], found[kind].get(versus or "", Share(0, 0, None))
        return other.n / (other.d or 1) - own.n / (own.d or 1), -own.n, kind

    return {kind: found[kind] for kind in sorted(found, key=excess)}
