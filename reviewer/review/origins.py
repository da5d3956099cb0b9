"""Items that nobody needs to review: copies of another item, identical pairs, and those settled before."""

from collections.abc import Collection, Iterator, Mapping

from reviewer.model.record import SETTLED, Origin
from reviewer.model.rubric import Criterion, Rubric
from reviewer.model.text import listed
from reviewer.review.people import is_simulated
from reviewer.review.settling import Standing
from reviewer.review.standings import Standings
from reviewer.store.entries import origin_entry
from reviewer.store.study import Study

# By code: the other item's code, and whether it has the pair's runs the other way round.
Matches = Mapping[str, tuple[str, bool]]


def record_same_as(study: Study, copies: Matches, ties: Collection[str]) -> None:
    """`ties` are pairs of identical runs."""
    origins = {code: Origin("same-as", *match) for code, match in copies.items()}
    origins |= dict.fromkeys(ties, Origin("same-as"))
    study.log.append(*(origin_entry(code, origins[code]) for code in sorted(origins)))


def obstacles_to_reuse(earlier: Study, rubric: Rubric) -> dict[str, str]:
    """For each of its items, why its answers cannot be taken under this rubric, or "" if they can."""
    asked = earlier.rubric.by_id
    differing = [
        name
        for name, c in rubric.by_id.items()
        if name not in asked or _question(asked[name]) != _question(c)
    ]
    if earlier.rubric.instructions.split() != rubric.instructions.split():
        differing.append("the instructions")
    if differing:
        why = f"scored under a rubric that differs in {listed(differing)}"
        return dict.fromkeys(earlier.items.tasks_of_open(), why)
    return {each.item.code: _obstacle(each, rubric) for each in _blind_standings(earlier)}


def record_reused(study: Study, earlier: Study, matches: Matches) -> None:
    """Keeps the answers here, with where they came from, so that the earlier study may be moved away."""
    rubric, revision, head = study.rubric, study.revisions.number, earlier.log.head
    wanted = {code for code, _ in matches.values()}
    finals = {
        each.item.code: {name: each.blind_final(name) for name in rubric.by_id}
        for each in _blind_standings(earlier, wanted)
    }
    origins = {
        code: Origin("reused", old, swapped, earlier.name, earlier.id, head, revision, finals[old])
        for code, (old, swapped) in sorted(matches.items())
    }
    study.log.append(*(origin_entry(*each) for each in origins.items()))


def _blind_standings(study: Study, codes: Collection[str] | None = None) -> Iterator[Standing]:
    """An answer that was retracted is not reused, even if that was after the unblinding."""
    return iter(Standings(study, codes, late="retractions"))


def _question(criterion: Criterion) -> object:
    wording = [(option.label, option.help) for option in criterion.options]
    return criterion.meaning, criterion.when, criterion.question, criterion.help, wording


def _obstacle(standing: Standing, rubric: Rubric) -> str:
    reviewed = standing.original or standing
    people = [o.author for o in reviewed.opinions] + [ruling.author for ruling in reviewed.in_force.values()]
    bases = [(standing.finals[name].basis, criterion.optional) for name, criterion in rubric.by_id.items()]
    if any(map(is_simulated, people)):
        return "answered by simulated reviewers"
    if any(basis == "disputed" for basis, _ in bases):
        return "with a dispute that nobody ruled on while the study was blind"
    is_settled = any(basis in SETTLED for basis, _ in bases) and all(
        basis in (*SETTLED, "not-asked") or (optional and basis == "unreviewed") for basis, optional in bases
    )
    return "" if is_settled else "not fully scored while the study was blind"
