"""Inspect AI's logs, as `.json` or as a `.eval` archive. A run is one sample in one epoch."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from string import ascii_uppercase

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.harnesses.zip_members import DAMAGE, read_member
from reviewer.readers.transcripts.messages import add_messages, role_of
from reviewer.readers.transcripts.steps.prompts import task_in
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import (
    Object,
    at,
    first_string,
    number_at,
    object_at,
    objects_at,
    string_at,
    text_of,
    total,
)

_ATTACHMENT = "attachment://"
# A log that is still being written has only the second.
_HEADERS = ("header.json", "_journal/start.json")


def _resolved(value: object, attachments: Object) -> object:
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, list):
        return [_resolved(each, attachments) for each in value]
    if isinstance(value, dict):
        return {key: _resolved(each, attachments) for key, each in value.items()}
    return value


def _prompt(given: list[Object], choices: object) -> str:
    """The dataset's own words, which a solver's template has not touched."""
    if len(given) == 1:
        prompt = task_in(text_of(given[0].get("content")).strip())
    else:
        prompt = "\n\n".join(f"{role_of(each).title()}: {text_of(each.get('content'))}" for each in given)
    lettered = zip(ascii_uppercase, choices if isinstance(choices, list) else [], strict=False)
    return "\n\n".join(
        filter(None, [prompt, "\n".join(f"{letter}) {text_of(each)}" for letter, each in lettered)])
    )


def _turns(messages: object) -> list[Object]:
    listed = [{"role": "user", "content": messages}] if isinstance(messages, str) else objects_at(messages)
    return [each for each in listed if role_of(each) != "system"]


def _run(sample: Object, evaluation: Object, source: SourceFile) -> Run:
    attachments = object_at(sample, "attachments")
    given, turns = (_turns(_resolved(sample.get(key), attachments)) for key in ("input", "messages"))
    output = _resolved(sample.get("output"), attachments)
    choice = next(iter(objects_at(output, "choices")), {})
    # The conversation opens with the input, as the solver reworded it.
    if list(map(role_of, turns[: len(given)])) == list(map(role_of, given)):
        turns = turns[len(given) :]

    transcript = Transcript(string_at(evaluation, "solver"))
    transcript.model = string_at(evaluation, "model")
    transcript.asked = [_prompt(given, sample.get("choices"))] if given else []
    transcript.fields = {
        f"score.{name}": at(score, "value") for name, score in object_at(sample, "scores").items()
    }
    transcript.fields["target"] = text_of(sample.get("target"))
    for role in add_messages(transcript, turns):
        records.notice_unknown(source, role)
    if not any(role_of(turn) == "assistant" for turn in turns):
        transcript.conclude(at(output, "completion") or at(choice, "message", "content"))

    if sample.get("error"):
        transcript.status = "incomplete" if "Cancelled" in string_at(sample, "error", "message") else "error"
    elif limit := string_at(sample, "limit", "type"):
        transcript.ended(limit if limit in ("time", "working", "operator") else f"{limit}_limit")
    elif choice.get("stop_reason") in ("content_filter", "max_tokens", "model_length"):
        transcript.ended(choice["stop_reason"])

    name, epoch = string_at(sample, "id"), string_at(sample, "epoch")
    run = transcript.run(
        task=f"{string_at(evaluation, 'task')}/{name}",
        cost_usd=total(
            [number_at(usage, "total_cost") for usage in object_at(sample, "model_usage").values()]
        ),
        seconds=number_at(sample, "total_time"),
    )
    # The same in both shapes of a log, so that they are read once.
    log = first_string(evaluation, "eval_id", "task_id")
    return run._replace(id=f"{log}/{name}/{epoch}" if log else "", attempt=epoch)


def _runs(header: object, samples: Iterable[object], source: SourceFile) -> Iterator[Run | ReviewerError]:
    number = 0
    for number, sample in enumerate(samples, 1):
        if isinstance(sample, ReviewerError):
            yield sample
        elif isinstance(sample, dict) and string_at(sample, "id"):
            yield _run(sample, object_at(header, "eval"), source)
        else:
            yield ReviewerError(
                "it has no id", "Go on without it with --skip-bad.", f"{source.path}, sample {number}"
            )
    if not number:
        source.notice("an Inspect log holds no samples")


def _is_log(source: SourceFile) -> bool:
    log = records.document(source)
    return {"task", "model"} <= object_at(log, "eval").keys() and not {
        "samples",
        "plan",
        "status",
    }.isdisjoint(log)


def _read_log(source: SourceFile) -> Iterator[Run | ReviewerError]:
    for _, log in source.values():
        samples = at(log, "samples")
        yield from (
            [log]
            if isinstance(log, ReviewerError)
            else _runs(log, samples if isinstance(samples, list) else [], source)
        )


def _is_archive(source: SourceFile) -> bool:
    """By its first member's name, so that an archive cut short is reported and not passed over."""
    try:
        with source.open() as stream:
            start = stream.read(64)
            if not start.startswith(b"PK\x03\x04"):
                return False
            if start[30:].startswith((b"_journal/", b"header.json")) or ".eval" in source.path.suffixes:
                return True
            return not set(_HEADERS).isdisjoint(zipfile.ZipFile(stream).namelist())
    except (*DAMAGE, ReviewerError):
        return False


def _read_archive(source: SourceFile) -> Iterator[Run | ReviewerError]:
    with source.open() as opened:
        stream = opened if opened.seekable() else io.BytesIO(opened.read(limits.FILE_BYTES))
        try:
            archive = zipfile.ZipFile(stream)
        except DAMAGE:
            yield ReviewerError(
                "this Inspect log is damaged or cut short", "Copy or download it again.", str(source.path)
            )
            return

        def member(name: str) -> object:
            try:
                return read_member(archive, stream, archive.getinfo(name))
            except ReviewerError as error:
                return error.at(f"{source.path}, {name}")

        # A sample that was tried again is written again under its name, and the last one counts.
        names = dict.fromkeys(archive.namelist())
        samples = sorted(name for name in names if name.startswith("samples/") and name.endswith(".json"))
        header = next((member(name) for name in _HEADERS if name in names), None)
        if sum(archive.getinfo(name).file_size for name in samples) > limits.DECOMPRESSED_BYTES:
            limit = limits.DECOMPRESSED_BYTES // limits.MB
            cause = f"it unpacks to more than the limit of {limit:,} MB"
            yield ReviewerError(cause, "Split it into logs with fewer samples.", str(source.path))
        elif isinstance(header, ReviewerError):
            yield header
        else:
            yield from _runs(header, map(member, samples), source)


INSPECT_JSON = Format("inspect", _is_log, _read_log)
INSPECT_ARCHIVE = Format("inspect", _is_archive, _read_archive)
