"""SWE-bench predictions: lines, an array, or an object by instance."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run
from reviewer.readers.files.json_text import outer_pairs
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.tables.cells import as_name

_OWN_KEYS = ("instance_id", "model_patch", "model_name_or_path")


def _records(value: Any, whole_file: SourceFile | None = None) -> list[tuple[str, Any]]:
    """Each with its place inside the value. Given its file, an instance that is keyed twice comes twice."""
    if isinstance(value, list):
        return [(f"record {number}", record) for number, record in enumerate(value, 1)]
    is_keyed = isinstance(value, dict) and "instance_id" not in value
    if not (is_keyed and any(isinstance(each, dict) and "model_patch" in each for each in value.values())):
        return [("", value)]
    return [
        (f'"{key}"', {"instance_id": key, **record} if isinstance(record, dict) else record)
        for key, record in (outer_pairs(whole_file.text()) if whole_file else value.items())
    ]


def _recognises(file: SourceFile) -> bool:
    records = (record for value in file.sample for _, record in _records(value))
    return any(
        isinstance(record, dict) and {"instance_id", "model_patch"} <= record.keys() and "task" not in record
        for record in islice(records, 50)
    )


def _read(file: SourceFile) -> Iterator[Run | ReviewerError]:
    is_one_value = len(list(islice(file.values(), 2))) == 1
    for line, value in file.values():
        if isinstance(value, ReviewerError):
            yield value
            continue
        for place, record in _records(value, file if is_one_value else None):
            try:
                yield _run(record)
            except ReviewerError as error:
                yield error.at(f"{file.path}, {place or f'line {line}'}")


def _run(record: Any) -> Run:
    task = as_name(record.get("instance_id")) if isinstance(record, dict) else ""
    if not task:
        raise ReviewerError('this prediction has no "instance_id"', "Add it, or delete the record.")
    patch = record.get("model_patch")
    if not isinstance(patch, str | None):
        raise ReviewerError('"model_patch" is not text', "Give the diff as one string, or null for none.")
    return Run(
        id="",
        task=task,
        system="",
        attempt="",
        model=as_name(record.get("model_name_or_path")),
        diff=patch or "",
        fields={key: value for key, value in record.items() if key not in _OWN_KEYS},
    )


PREDICTIONS = Format("swe-bench", _recognises, _read)
