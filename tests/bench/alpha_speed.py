"""Alpha with its interval, beside the `krippendorff` package's alpha alone. CPU seconds, best of five.

python tests/bench/alpha_speed.py
"""

import time
import tracemalloc

import krippendorff
import numpy as np

from reviewer.stats.alpha import alpha
from reviewer.stats.arrays import Answers

ITEMS, RATERS, TASKS = 1_000_000, 3, 100_000
LEVELS = ("nominal", "ordinal", "interval", "ratio")


def table(items, options):
    random = np.random.default_rng(0)
    noisy = random.normal(size=(items, 1)) + 0.6 * random.normal(size=(items, RATERS))
    return np.clip((noisy / 5 + 0.5) * options, 0, options - 1).astype(np.intp)


def ours(chosen, level, tasks):
    items = len(chosen)
    item, rater = np.repeat(np.arange(items), RATERS), np.tile(np.arange(RATERS), items)
    values = np.arange(chosen.max() + 1) + 1.0
    task_of_item = np.arange(items) * tasks // items if tasks else None
    return lambda: alpha(Answers(item, rater, chosen.ravel(), values), level, task_of_item).value


def theirs(chosen, level):
    data = np.ascontiguousarray(chosen.T) + 1.0
    # Given the domain, the package need not search for it.
    return lambda: krippendorff.alpha(data, value_domain=np.arange(1.0, 6), level_of_measurement=level)


def timed(work, repeats=5):
    result, seconds = work(), []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def main():
    chosen = table(ITEMS, 5)
    print(f"{ITEMS:,} items, {RATERS} raters, 5 options\nlevel     {TASKS:,} tasks  no tasks  krippendorff")
    for level in LEVELS:
        (value, with_tasks), (_, without) = (timed(ours(chosen, level, tasks)) for tasks in (TASKS, 0))
        reference, package = timed(theirs(chosen, level))
        assert abs(value - reference) < 1e-9
        print(f"{level:9} {with_tasks:13.2f} {without:9.2f} {package:13.2f}")

    chosen = table(3 * TASKS, 5000)
    print(f"\n{len(chosen):,} items, {TASKS:,} tasks, 5,000 distinct values\nlevel     seconds  peak MB")
    for level in LEVELS:
        work = ours(chosen, level, TASKS)
        _, seconds = timed(work, repeats=1)
        tracemalloc.start()
        work()
        print(f"{level:9} {seconds:7.2f} {tracemalloc.get_traced_memory()[1] / 1e6:8.0f}")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
