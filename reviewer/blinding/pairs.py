"""Which runs are set side by side in a pair study."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

# Up to here every system meets every other on a task. Past it, the work would grow with the square.
FEW_SYSTEMS = 4
_RINGS_TRIED = 4


def choose_pairs(runs: Sequence[tuple[str, str, str]], rng: random.Random) -> list[tuple[str, str]]:
    """Pair runs, given as (id, task, system), within tasks and across systems, in random a/b order.

    Every run that has a rival appears, and all the systems of a task are connected through its pairs.
    """
    tasks: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for run, task, system in sorted(runs):
        tasks[task][system].append(run)

    met: Counter[tuple[str, str]] = Counter()
    pairs = []
    for task in sorted(tasks):
        attempts = tasks[task]
        systems = sorted(attempts)
        few = len(systems) <= FEW_SYSTEMS
        for one, other in combinations(systems, 2) if few else _freshest_ring(systems, met, rng):
            met[one, other] += 1
            ours, theirs = attempts[one], attempts[other]
            rng.shuffle(ours)
            rng.shuffle(theirs)
            for turn in range(max(len(ours), len(theirs))):
                a, b = ours[turn % len(ours)], theirs[turn % len(theirs)]
                pairs.append((a, b) if rng.random() < 0.5 else (b, a))
    rng.shuffle(pairs)
    return pairs


def _freshest_ring(
    systems: list[str], met: Counter[tuple[str, str]], rng: random.Random
) -> list[tuple[str, str]]:
    """Each system meets its two neighbours in a random ring: of a few rings, the one that repeats least."""

    def ring() -> list[tuple[str, str]]:
        seats = rng.sample(systems, len(systems))
        return [(a, b) if a < b else (b, a) for a, b in zip(seats, seats[1:] + seats[:1], strict=True)]

    return min((ring() for _ in range(_RINGS_TRIED)), key=lambda edges: sum(met[edge] for edge in edges))
