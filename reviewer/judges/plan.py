"""What a run has still to ask, and how much that is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewer.judges.prompt import estimated_tokens, prompt_for
from reviewer.judges.record import REPLY_LIMITS, Call, Definition, answered, setbacks
from reviewer.model.hashing import sha256
from reviewer.model.item import ItemHead, Stage
from reviewer.review.sheets import turned_item
from reviewer.review.work import visible_stages
from reviewer.store.study import Study

# A short reason and the answers. A model that thinks first writes many times as much.
_REPLY_TOKENS = 150


class Question(NamedTuple):
    """One stage of one item."""

    item: ItemHead
    stage: Stage
    paid: Sequence[Call] = ()  # the first order of a pair, from an earlier run


@dataclass
class Plan:
    items: int  # in the sample, or in the study
    questions: list[Question] = field(default_factory=list)
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    answered: int = 0
    failed_before: Counter[str] = field(default_factory=Counter)  # and not to be asked again, by reason
    too_long: list[tuple[Question, int]] = field(default_factory=list)  # with the tokens that each needs


def sample_of(study: Study, limit: int | None) -> list[ItemHead]:
    """In a random order that is the same for every run and judge, so that a larger limit only adds."""
    items = [item for item in study.items.heads() if item.state == "open"]
    return sorted(items, key=lambda item: sha256(item.code))[:limit]


def prompts_for(study: Study, stage_prompt: str, item: ItemHead, stage: Stage) -> list[str]:
    """One, or for a pair two: with `a` first, and with `b` first."""
    shown = study.items.get(item.code, visible_stages(study, stage))
    return [
        prompt_for(stage_prompt, each)
        for each in ([shown, turned_item(shown)] if study.design.pairs else [shown])
    ]


def plan_run(
    study: Study, name: str, definition: Definition, limit: int | None, context: int, retry_failed: bool
) -> Plan:
    sample, done = sample_of(study, limit), answered(study, name)
    earlier = setbacks(study, name, definition)
    limits = [
        definition.settings[key] for key in REPLY_LIMITS if isinstance(definition.settings.get(key), int)
    ]
    plan, stages = Plan(len(sample)), study.rubric.stages
    for item, stage in ((item, stage) for item in sample for stage in stages):
        if (item.code, stage) in done:
            plan.answered += 1
            continue
        failure = earlier.get((item.code, stage))
        # A bad reply was paid for, and would most likely come again.
        if failure and not retry_failed and any("answers" not in call for call in failure.calls):
            plan.failed_before[failure.reason] += 1
            continue
        prompts = prompts_for(study, definition.prompt[stage], item, stage)
        first = failure.calls[:1] if failure and len(prompts) == 2 else ()
        paid = [call for call in first if "answers" in call and call["prompt_sha256"] == sha256(prompts[0])]
        sizes = [estimated_tokens(prompt) for prompt in prompts[len(paid) :]]
        if (needed := max(sizes) + max(limits, default=_REPLY_TOKENS)) > context:
            plan.too_long.append((Question(item, stage, paid), needed))
            continue
        plan.questions.append(Question(item, stage, paid))
        plan.calls += len(sizes)
        plan.tokens_in += sum(sizes)
    plan.tokens_out = plan.calls * min([*limits, _REPLY_TOKENS])
    return plan
