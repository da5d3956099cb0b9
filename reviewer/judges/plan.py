"""What a run has still to ask, and how much that is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewer.judges.prompt import estimated_tokens, prompt_for
from reviewer.judges.record import REPLY_LIMITS, Call, Definition, answered, last_failures
from reviewer.judges.transport import Prompt
from reviewer.model.hashing import sha256
from reviewer.model.item import ItemHead, Stage
from reviewer.model.rubric import Criterion
from reviewer.review.sheets import item_with_sides_swapped
from reviewer.review.work import visible_stages
from reviewer.store.study import Study

# A short reason and the answers. A model that thinks first writes many times as much.
_REPLY_TOKENS = 150


class JudgeRequest(NamedTuple):
    """One stage of one item."""

    item: ItemHead
    stage: Stage
    earlier_calls: Sequence[Call] = ()  # the first order of a pair, from an earlier run


@dataclass
class JudgePlan:
    items: int  # in the sample, or in the study
    requests: list[JudgeRequest] = field(default_factory=list)
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    answered: int = 0
    unseen_images: set[str] = field(default_factory=set)  # the items that have images, which are not sent
    failed_before: Counter[str] = field(default_factory=Counter)  # and not to be asked again, by reason
    too_long: list[tuple[JudgeRequest, int]] = field(default_factory=list)  # with the tokens that each needs


def sample_of(study: Study, limit: int | None) -> list[ItemHead]:
    """In a random order that is the same for every run and judge, so that a larger limit only adds."""
    items = [item for item in study.items.heads() if item.state == "open"]
    return sorted(items, key=lambda item: sha256(item.code))[:limit]


def prompts_for(
    study: Study, definition: Definition, item: ItemHead, stage: Stage
) -> tuple[list[Prompt], Sequence[Criterion]]:
    """One, or for a pair two: with `a` first, and with `b` first. Also gives the criteria that they ask."""
    shown = study.items.get(item.code, visible_stages(study, stage))
    criteria = study.rubric.criteria_for(shown.points, stage)
    image = study.items.blob if definition.images else None
    orders = [shown, item_with_sides_swapped(shown)] if study.design.pairs else [shown]
    return [prompt_for(definition.prompt[stage], each, criteria, image) for each in orders], criteria


def plan_run(
    study: Study, name: str, definition: Definition, limit: int | None, context: int, retry_failed: bool
) -> JudgePlan:
    sample, done = sample_of(study, limit), answered(study, name)
    earlier = last_failures(study, name, definition)
    limits = [
        definition.settings[key] for key in REPLY_LIMITS if isinstance(definition.settings.get(key), int)
    ]
    plan, stages = JudgePlan(len(sample)), study.rubric.stages
    for item, stage in ((item, stage) for item in sample for stage in stages):
        if (item.code, stage) in done:
            plan.answered += 1
            continue
        failure = earlier.get((item.code, stage))
        # A bad reply was paid for, and would most likely come again.
        if failure and not retry_failed and any("answers" not in call for call in failure.calls):
            plan.failed_before[failure.reason] += 1
            continue
        prompts, _ = prompts_for(study, definition, item, stage)
        first = failure.calls[:1] if failure and len(prompts) == 2 else ()
        paid = [
            call for call in first if "answers" in call and call["prompt_sha256"] == sha256(prompts[0].text)
        ]
        sizes = [estimated_tokens(prompt) for prompt in prompts[len(paid) :]]
        if (needed := max(sizes) + max(limits, default=_REPLY_TOKENS)) > context:
            plan.too_long.append((JudgeRequest(item, stage, paid), needed))
            continue
        plan.requests.append(JudgeRequest(item, stage, paid))
        plan.calls += len(sizes)
        if prompts[0].images_left_out:
            plan.unseen_images.add(item.code)
        plan.tokens_in += sum(sizes)
    plan.tokens_out = plan.calls * min([*limits, _REPLY_TOKENS])
    return plan
