"""A transcript as one text, under headings that are the same for every harness."""

from collections.abc import Iterable

from reviewer.blinding.masks.masker import Masker
from reviewer.model.item import Landmark, Section, Stage
from reviewer.model.run import Run, Step

_SPOKEN = ("user", "message", "reasoning")


def shown_steps(run: Run, reasoning: bool) -> list[Step]:
    """Without the prompt and the closing words, which have sections of their own or are left out for all."""
    steps = [step for step in run.steps if reasoning or step.kind != "reasoning"]
    if steps and steps[0].kind == "user" and steps[0].text.strip() == run.prompt.strip():
        del steps[0]
    if steps and steps[-1].kind == "message" and steps[-1].text.strip() == run.output.strip():
        del steps[-1]
    return steps


def steps_section(steps: Iterable[Step], stage: Stage, masker: Masker) -> Section | None:
    parts: list[str] = []
    landmarks: list[Landmark] = []
    line = number = 0

    def add(heading: str, body: str, kind: str, failed: bool) -> None:
        nonlocal line
        landmarks.append(Landmark(line, kind, failed))
        parts.append(f"{heading} (failed)" if failed else heading)
        line += 1
        if body:
            parts.append(body)
            line += body.count("\n") + 1

    for step in steps:
        # Writing to such a file stays, under a mask: it could be the agent changing its own rules.
        if step.kind == "read" and masker.is_harness_file(step.text.partition("\n")[0]):
            masker.masked["harness file mention"] += 1
            continue
        text = masker.step(step.text, "speech" if step.kind in _SPOKEN else "call")
        result = masker.step(step.result, "result")
        if text or result or step.failed:
            number += 1
            add(f"{number} · {step.kind.capitalize()}", text, step.kind, False)
            if result or step.failed:
                add("Result", result, "result", step.failed)
    return Section("Steps", "steps", stage, "\n".join(parts), landmarks=tuple(landmarks)) if parts else None
