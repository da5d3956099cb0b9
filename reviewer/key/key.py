"""An open key.db."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import Any, Self

from reviewer.key.identity import Blinding, Identity, Intake, RunLabel, SystemCount
from reviewer.key.originals import pack_run, unpack_run
from reviewer.key.schema import KEY_FORMAT
from reviewer.key.settings import ENCODER, Settings
from reviewer.model.errors import ReviewerError
from reviewer.model.hashing import digest
from reviewer.model.run import Run, Task
from reviewer.model.text import storable
from reviewer.store.database import Database
from reviewer.store.entries import event
from reviewer.store.integrity import altered
from reviewer.store.location import KEY_FILE
from reviewer.store.study import Study

_BATCHED_TABLES = ("batches", "tasks", "runs", "originals", "blindings", "items", "additions")
_NAMES = (
    "id",
    "task",
    "system",
    "attempt",
    "harness",
    "model",
    "status",
    "format",
    "source",
    "source_sha256",
)
_names_of = attrgetter(*_NAMES)
_IDENTITY = ", ".join((*_NAMES, "cost_usd", "seconds"))
# Columns are named, so that a later format can add one without breaking the seals.
_SEALED = {
    "batches": "intake",
    "tasks": "name, code, brief",
    "runs": f"{_IDENTITY}, extras, original_sha256",
    "blindings": "run, state",
    "items": "code, place, run",
    "additions": "kind, name, value",
}
# The first test spares a study without pairs the search through all items.
_UNPAIRED = (
    "(SELECT max(place) FROM items) IS NOT 0 AND state = 'open' "
    "AND id NOT IN (SELECT run FROM items WHERE batch <= ?1)"
)


class Key:
    def __init__(self, database: Database, study: Study, batches: int) -> None:
        self.database = database
        self.path = database.path
        # Rows of any later batch are what a killed `add` left behind.
        self.batches = batches
        self._study = study
        self._settings = self._read_settings()

    @classmethod
    def create(cls, study: Study) -> Self:
        return cls(KEY_FORMAT.create(study.path.with_name(KEY_FILE), 0o600), study, 0)

    @classmethod
    def open(cls, study: Study, path: Path | None = None, *, read_only: bool = False) -> Self:
        path = path or study.path.with_name(KEY_FILE)
        if path.is_dir():
            path /= KEY_FILE
        if not path.is_file():
            cure = "This needs the study's key. If it is kept elsewhere, pass --key PATH."
            raise ReviewerError("the key is not there", cure, str(path))
        seals = _seals_on_record(study)
        with ExitStack() as unless_it_opens:
            database = unless_it_opens.enter_context(closing(KEY_FORMAT.open(path, read_only=read_only)))
            key = cls(database, study, len(seals))
            key._check_match(seals)
            unless_it_opens.pop_all()
        return key

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Lock the key before the study. Settings changed inside are stored, and logged, at the end."""
        if self.database.connection.in_transaction:
            yield
            return
        try:
            # The key commits first, so the log never names what the key lacks.
            with ExitStack() as later, self.database.transaction():
                with self._study.transaction():  # waits for a command that has yet to commit its log
                    self._settings = self._read_settings()
                self.check_settings()
                yield
                if self._settings.changed:
                    later.enter_context(self._study.transaction())
                    self._study.log.append(event("key-sealed", {"sha256": self._settings.store()}))
        finally:
            self._settings = self._read_settings()

    @property
    def is_current(self) -> bool:
        """Whether its settings are those on the record. If not, it can be read but not changed."""
        # Format 1 logged no settings, but it did log that words were masked.
        reblindings = self._study.log.entries("reblinded")
        lacks_masks = any(entry.data["words"] for entry in reblindings) and not self.get("hide")
        return self._settings.match_the_log and not lacks_masks

    def check_settings(self) -> None:
        if not self.is_current:
            raise ReviewerError(
                "this key is an older copy, or its seed, masks, protocol or audit were altered",
                "Pass the key that last changed the study, with --key.",
                str(self.path),
            )

    def _read_settings(self) -> Settings:
        entries = self._study.log.entries("key-sealed")
        return Settings(self.database, [entry.data["sha256"] for entry in entries])

    def catch_up(self, study: Study, length: int) -> None:
        """Count just the batches that the log's first entries name: an `add` may have come since opening."""
        seals = _seals_on_record(study)[: 1 + len(study.log.entries_on([""], "added", length=length))]
        self._check_match(seals)
        self.batches, self._settings = len(seals), self._read_settings()

    def _check_match(self, seals: list[str]) -> None:
        if self.get("study") != self._study.id:
            raise ReviewerError(
                "this is the key of another study", "Pass the right one with --key.", str(self.path)
            )
        if (
            self.database.column("SELECT seal FROM batches WHERE batch <= ? ORDER BY batch", len(seals))
            != seals
        ):
            cure = "It lacks runs that were added to the study. Pass the key that `add` used, with --key."
            raise ReviewerError("this key is older than the study, or of another copy", cure, str(self.path))

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def original_protocol(self) -> Any:
        """The one given to `new`. `get("protocol")` is the one in force, which `amend` may have replaced."""
        return self._settings.original("protocol")

    def get(self, name: str) -> Any:
        return self._settings.get(name)

    def set(self, name: str, value: object) -> None:
        with self.transaction():
            self._settings.set(name, value)

    def identities(self) -> dict[str, Identity]:
        rows = self.database.rows(
            f"SELECT {_IDENTITY}, runs.batch, iif({_UNPAIRED}, 'unpaired', state), extras, changes "
            "FROM runs JOIN blindings ON run = id WHERE runs.batch <= ?1",
            self.batches,
        )
        identities = {row[0]: Identity(*_with_shared_names(row)) for row in rows}
        for run_id, fields in self._additions("fields"):
            extras = json.loads(identities[run_id].extras_json or "{}")
            extras["fields"] = extras.get("fields", {}) | fields
            identities[run_id] = identities[run_id]._replace(extras_json=ENCODER.encode(extras))
        return identities

    def labels(self) -> list[RunLabel]:
        rows = self.database.rows("SELECT id, task, system FROM runs WHERE batch <= ?", self.batches)
        return list(map(RunLabel._make, rows))

    def count_systems(self) -> list[SystemCount]:
        rows = self.database.rows(
            "SELECT system, count(*), sum(state = 'empty'), sum(status NOT IN ('ok', 'incomplete')), "
            "count(*) - count(DISTINCT task), "
            "(SELECT count(*) FROM tasks WHERE batch <= ?1) - count(DISTINCT task), "
            f"sum(state = 'unreviewed'), sum({_UNPAIRED}), sum(status = 'incomplete') "
            "FROM runs JOIN blindings ON run = id WHERE runs.batch <= ?1 GROUP BY system ORDER BY system",
            self.batches,
        )
        return [SystemCount(*row) for row in rows]

    def placed_runs(self) -> list[tuple[str, int, str]]:
        """An item's code, a place in it from 0, and the id of the run there."""
        sql = "SELECT code, place, run FROM items WHERE batch <= ? ORDER BY code, place"
        return self.database.rows(sql, self.batches)

    def item_codes(self) -> list[str]:
        return self.database.column("SELECT DISTINCT code FROM items")

    def runs_by_item(self) -> dict[str, list[str]]:
        """The id of each item's run; for a pair, `a` and then `b`."""
        runs: dict[str, list[str]] = {}
        for code, _, run in self.placed_runs():
            runs.setdefault(code, []).append(run)
        return runs

    def systems_by_run(self) -> dict[str, str]:
        return dict(self.database.rows("SELECT id, system FROM runs WHERE batch <= ?", self.batches))

    def task_codes(self) -> dict[str, str]:
        return dict(self.database.rows("SELECT name, code FROM tasks WHERE batch <= ?", self.batches))

    def task_briefs(self) -> dict[str, Task]:
        rows = self.database.rows(
            "SELECT name, brief FROM tasks WHERE brief != '' AND batch <= ?", self.batches
        )
        briefs = [*((name, json.loads(brief)) for name, brief in rows), *self._additions("brief")]
        return {name: Task(**brief) for name, brief in briefs}

    def intakes(self) -> list[Intake]:
        texts = self.database.column(
            "SELECT intake FROM batches WHERE batch <= ? ORDER BY batch", self.batches
        )
        return [Intake(**json.loads(text)) for text in texts]

    def packed_run(self, run_id: str) -> bytes:
        """With any fields that were added later."""
        packed = self._original(run_id)
        for _, fields in self._additions("fields", run_id):
            run = unpack_run(packed)
            packed = pack_run(run._replace(fields={**run.fields, **fields}))
        return packed

    def _original(self, run_id: str) -> bytes:
        return self.database.value("SELECT CAST(packed AS BLOB) FROM originals WHERE run = ?", run_id) or b""

    def _additions(self, kind: str, name: str | None = None) -> list[tuple[str, dict[str, Any]]]:
        where, names = ("", ()) if name is None else ("AND name = ?", (name,))
        sql = f"SELECT name, value FROM additions WHERE kind = ? {where} AND batch <= ? ORDER BY rowid"
        rows = self.database.rows(sql, kind, *names, self.batches)
        return [(owner, json.loads(value)) for owner, value in rows]

    def run(self, run_id: str) -> Run:
        return unpack_run(self.packed_run(run_id))

    def original(self, run_id: str) -> Run:
        """Without fields that were added later."""
        return unpack_run(self._original(run_id))

    def begin_batch(self, study: Study) -> None:
        """Call inside a transaction of the key, which keeps a second `add` waiting."""
        with study.transaction():
            self.batches = len(_seals_on_record(study))
        if self.database.rows("SELECT 1 FROM batches WHERE batch > ? AND confirmed", self.batches):
            cure = "Adding to this copy would overwrite them. Use the key that was backed up with it."
            raise ReviewerError(
                "this key holds runs that a newer copy of the study added", cure, str(self.path)
            )
        for table in _BATCHED_TABLES:
            self.database.run(f"DELETE FROM {table} WHERE batch > ?", self.batches)
        self.batches += 1

    def seal_batch(self, intake: Intake) -> str:
        """Gives the seal, for the study's log."""
        self.database.run("INSERT INTO batches VALUES (?,?,'',0)", self.batches, ENCODER.encode(vars(intake)))
        seal = self._seal(self.batches)
        self.database.run("UPDATE batches SET seal = ? WHERE batch = ?", seal, self.batches)
        return seal

    def confirm_batches(self) -> None:
        """Call once the study has committed."""
        self.database.run("UPDATE batches SET confirmed = 1 WHERE batch <= ?", self.batches)

    def check_seals(self) -> None:
        seals = _seals_on_record(self._study)[: self.batches]
        if any(self._seal(batch) != seal for batch, seal in enumerate(seals, 1)):
            cause = "the key no longer matches the study: a run, its system or the protocol has been altered"
            raise altered(self.path, cause)

    def put_tasks(self, codes: Mapping[str, str], briefs: Mapping[str, Task]) -> None:
        self.database.run_many(
            "INSERT INTO tasks VALUES (?,?,?,?)",
            [
                (name, self.batches, code, ENCODER.encode(asdict(briefs[name])) if name in briefs else "")
                for name, code in codes.items()
            ],
        )

    def put_briefs(self, briefs: Mapping[str, Task]) -> None:
        """Replace those of tasks that an earlier batch brought."""
        self._put_additions("brief", {name: asdict(brief) for name, brief in briefs.items()})

    def put_fields(self, fields: Mapping[str, Mapping[str, Any]]) -> None:
        """Add to the fields of runs that are stored already, by run id."""
        self._put_additions("fields", fields)

    def _put_additions(self, kind: str, values: Mapping[str, object]) -> None:
        rows = [(self.batches, kind, name, ENCODER.encode(value)) for name, value in values.items()]
        self.database.run_many("INSERT INTO additions VALUES (?,?,?,?)", rows)

    def put_runs(self, runs: Sequence[Run]) -> None:
        originals = [(run, pack_run(run)) for run in runs]
        self.database.run_many(
            f"INSERT INTO runs ({_IDENTITY}, extras, original_sha256, batch) VALUES ({','.join('?' * 15)})",
            [(*_run_row(run), hashlib.sha256(packed).hexdigest(), self.batches) for run, packed in originals],
        )
        self.database.run_many(
            "INSERT INTO originals VALUES (?,?,?)",
            [(run.id, self.batches, packed) for run, packed in originals],
        )

    def drop_runs(self, run_ids: Sequence[str]) -> None:
        self.database.run_many("DELETE FROM runs WHERE id = ?", [(name,) for name in run_ids])
        self.database.run_many("DELETE FROM originals WHERE run = ?", [(name,) for name in run_ids])

    def put_blindings(self, blindings: Iterable[Blinding]) -> None:
        self.database.run_many(
            "INSERT INTO blindings VALUES (?,?,?,?) ON CONFLICT DO UPDATE SET changes = excluded.changes",
            [
                (run, self.batches, state, _without_blanks({"masked": masked, "withheld": withheld}))
                for run, state, masked, withheld in blindings
            ],
        )

    def put_items(self, items: Iterable[tuple[str, Sequence[str]]]) -> None:
        rows = ((code, place, self.batches, run) for code, runs in items for place, run in enumerate(runs))
        self.database.insert("items", rows)

    def _seal(self, batch: int) -> str:
        """One hash over who made what, and the protocol. Salted, so that it confirms no guess."""
        running = hashlib.sha256(digest([self.get("salt"), self.original_protocol]).encode())
        for table, columns in _SEALED.items():
            last = 0
            sql = (
                f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? AND "
                "batch = ? ORDER BY rowid LIMIT 2000"
            )
            while page := self.database.rows(sql, last, batch):
                last = page[-1][0]
                running.update(ENCODER.encode([row[1:] for row in page]).encode())
        return running.hexdigest()

    def check_originals(self) -> None:
        self.database.connection.create_function(
            "sha256", 1, lambda packed: hashlib.sha256(packed).hexdigest()
        )
        sql = (
            "SELECT 1 FROM runs LEFT JOIN originals ON run = id AND originals.batch = runs.batch "
            "WHERE runs.batch <= ? AND sha256(ifnull(CAST(packed AS BLOB), x'')) IS NOT original_sha256"
        )
        if self.database.rows(sql, self.batches):
            raise altered(self.path, "a run's original content has been altered")


def _seals_on_record(study: Study) -> list[str]:
    return [
        entry.data["key_sha256"] for entry in (*study.log.entries("created"), *study.log.entries("added"))
    ]


def key_at_hand(study: Study, path: Path | None) -> bool:
    """For commands that use the key if there is one that they may read. A --key that was given must open."""
    return path is not None or (not study.packet and os.access(study.path.with_name(KEY_FILE), os.R_OK))


def note_key_read(study: Study, purpose: str) -> None:
    """Put it on the record that a sealed study's key was read, and what for."""
    if not study.unblinded:
        study.log.append(event("key-read", {"purpose": purpose}))


def _with_shared_names(row: Sequence[Any]) -> list[Any]:
    """Most names recur from run to run, and 100,000 runs would otherwise hold a copy each."""
    return [row[0], *map(intern, row[1 : len(_NAMES)]), *row[len(_NAMES) :]]


def _run_row(run: Run) -> tuple[object, ...]:
    names = _names_of(run)
    if not "".join(names).isascii():
        names = tuple(map(storable, names))
    extras = {
        "reference": run.reference,
        "fields": run.fields,
        "record": run.record,
        "synthetic": run.synthetic,
        "setup": dict(run.setup),
    }
    return *names, run.cost_usd, run.seconds, _without_blanks(extras)


def _without_blanks(parts: Mapping[str, object]) -> str:
    kept = {name: part for name, part in parts.items() if part}
    return ENCODER.encode(kept) if kept else ""
