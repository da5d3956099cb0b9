"""Chat messages."""

from reviewer.model.run import Run, Step


def read_messages(messages: object) -> Run:
    listed = messages if isinstance(messages, list) else []
    steps = tuple(Step("message", str(each.get("content"))) for each in listed if isinstance(each, dict))
    return Run(id="", task="", system="", attempt="", steps=steps)
