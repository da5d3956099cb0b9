"""An alpha in a word, and in a sentence."""

from reviewer.model.text import count
from reviewer.review.agreement.figures import RELIABLE, TENTATIVE
from reviewer.stats.alpha import Alpha

_DOMINANT_SHARE = 0.7
_FEW_ITEMS = 20


def verdict_on(found: Alpha) -> str:
    if found.value is None:
        return "undefined"
    # Perfect agreement never has an interval, however much of it there is.
    grounded = found.ci or (found.value >= 1 and found.items >= _FEW_ITEMS)
    if found.value >= RELIABLE and grounded:
        return "reliable"
    return "tentative" if found.value >= TENTATIVE else "low"


def reading_of(found: Alpha, matching: float, spread: dict[str, int]) -> str:
    if found.value is None:
        # The spread, shown beside this, counts lone answers too.
        varies = found.items and sum(map(bool, spread.values())) > 1
        among = f" on the {count(found.items, 'item')} with two or more answers" if varies else ""
        return f"Alpha is undefined{among}: {found.undefined}."
    commonest = max(spread, key=spread.__getitem__)
    share = spread[commonest] / sum(spread.values())
    if found.value >= 1:
        reading = "Reviewers agreed on every item."
    elif found.value >= TENTATIVE and not found.ci:
        reading = "Reviewers mostly agree here, but nothing shows how far that would hold."
    elif found.value >= RELIABLE:
        reading = "Reviewers agree well enough to rely on."
    elif found.value >= TENTATIVE:
        reading = "Reviewers agree well enough for tentative conclusions."
    elif min(share, matching) >= _DOMINANT_SHARE:
        reading = (
            f'Reviewers often match, but {share:.0%} of answers are "{commonest}": '
            "one answer dominates, and they agree little on the exceptions."
        )
    elif found.value <= 0 or (found.ci and found.ci[0] <= 0):
        reading = "Agreement cannot be told from chance."
    elif not found.ci:
        reading = "Agreement is low."
    else:
        reading = "Reviewers agree more than by chance, but too little to rely on one answer."
    if found.ci and found.ci[0] < TENTATIVE <= found.value:
        reading = f"{reading.removesuffix('.')}, though the interval still allows low agreement."
    if found.no_interval:
        reading += f" There is no interval: {found.no_interval}."
    if found.items < _FEW_ITEMS:
        reading += f" This rests on only {count(found.items, 'item')}."
    return reading
