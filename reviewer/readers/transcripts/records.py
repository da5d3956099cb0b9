"""Going through a file as the events of one run, or as one record a run."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts.values import Object, objects_at

_SAMPLED = 50


def sampled(source: SourceFile) -> list[Object]:
    """The first objects of a file, be they its lines or the members of its array."""
    return list(islice(chain.from_iterable(map(_objects_in, source.sample)), _SAMPLED))


def events(source: SourceFile) -> Iterator[Object]:
    """A transcript with lines that cannot be read is still a run, so they are only counted."""
    for _, value in source.values():
        if isinstance(value, dict | list):
            yield from _objects_in(value)
        else:
            source.notice("a line of a transcript could not be parsed, and was left out")


def _sessions(stream: Iterable[Object], opened: Callable[[Object], str]) -> Iterator[Iterator[Object]]:
    """Streams appended to one file, cut wherever an event opens another session."""
    current, number = "", 0

    def session_number(event: Object) -> int:
        nonlocal current, number
        if session := opened(event):
            number += bool(current) and session != current
            current = session
        return number

    return (group for _, group in groupby(stream, session_number))


def notice_unknown(source: SourceFile, kind: str) -> None:
    name = kind if re.fullmatch(r"[\w.$/-]{1,40}", kind) else "?"
    source.notice(f'a transcript event of the unknown kind "{name}" was left out')


def notice_orphan(source: SourceFile) -> None:
    source.notice("a subagent or continuation file came without its parent, and is a run of its own")


def files_under(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except (OSError, ValueError):
        return []


def neighbours(source: SourceFile, paths: Iterable[Path]) -> Iterator[SourceFile]:
    """Those of the paths that exist inside the source, each claimed as it is reached."""
    return filter(None, map(source.neighbour, paths))


def claim_beside(source: SourceFile, *patterns: str) -> None:
    for pattern in patterns:
        for path in files_under(source.path.parent, pattern):
            source.neighbour(path)


def document(source: SourceFile) -> Object:
    return next(iter(sampled(source)), {})


def record_format(
    name: str, fits: Callable[[object], bool], read_record: Callable[[object, SourceFile], Run]
) -> Format:
    """A format with one record a run: a record a file, a record a line, or an array of them."""

    def recognises(source: SourceFile) -> bool:
        return any(map(fits, source.sample)) or any(map(fits, sampled(source)))

    def runs(source: SourceFile) -> Iterator[Run | ReviewerError]:
        for line, value in source.values():
            if isinstance(value, ReviewerError):
                yield value
                continue
            is_array = isinstance(value, list) and not fits(value)
            for number, record in enumerate(value if is_array else [value], 1):
                if fits(record):
                    yield read_record(record, source)
                else:
                    yield ReviewerError(
                        f"this record is not a run in the {name} format, as others in the file are",
                        "Move it to a file of its own, or go on without it with --skip-bad.",
                        f"{source.path}, " + (f"record {number}" if is_array else f"line {line}"),
                    )

    return Format(name, recognises, runs)


def stream_format(
    name: str,
    recognises: Callable[[SourceFile], bool],
    opened: Callable[[Object], str],
    read_stream: Callable[[Iterable[Object], SourceFile], Run],
) -> Format:
    """A format of events, one a line. `opened` gives the id of the session that an event opens, if any."""

    def runs(source: SourceFile) -> Iterator[Run]:
        return (read_stream(stream, source) for stream in _sessions(events(source), opened))

    return Format(name, recognises, runs)


def _objects_in(value: object) -> list[Object]:
    return [value] if isinstance(value, dict) else objects_at(value)
