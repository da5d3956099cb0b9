"""The options that a study was made with, for `new --like` and `add --sample` to use again."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.key.key import Key
from reviewer.model.text import listed
from reviewer.organise.dealing import Roster
from reviewer.organise.making.gathering import Sources
from reviewer.store.study import Study


def remember(key: Key, sources: Sources, one_stage: bool) -> None:
    """The options for reading and blinding. The others are in the study's design and the key's settings."""
    options = {
        "layout": sources.options.layout,
        "mapping": sources.options.mapping,
        "rows": sources.options.rows,
        "systems": sources.systems,
        "attempts": sources.attempts,
        "only_tasks": sources.only_tasks,
        "sample": sources.sample,
        "one_stage": one_stage,
    }
    key.set("options", {name: value for name, value in options.items() if value})
    remember_tables(key, sources)


def remember_tables(key: Key, sources: Sources) -> None:
    """Those of `add` join those of `new`, in the order given."""
    options = dict(key.get("options") or {})
    for option, paths in (("tasks", sources.tasks), ("fields", sources.fields)):
        given = [str(path.absolute()) for path in paths]
        options[option] = [path for path in options.get(option, ()) if path not in given] + given
    key.set("options", options)


def reading_options_of(key: Key) -> dict[str, Any]:
    """By the names of the commands' parameters. A table that has since gone is left out."""
    options = dict(key.get("options") or {})
    for table in ("tasks", "fields"):
        options[table] = [Path(path) for path in options.get(table, ()) if Path(path).is_file()]
    return options


class Inheritance(NamedTuple):
    options: dict[str, Any]
    left_behind: list[str]  # what it had that is not taken, in words


def options_like(name: str, key_path: Path | None, typed: Collection[str]) -> Inheritance:
    """What the next study takes from this one. `typed` names the options that were given again."""
    with Study.open(name, read_only=True) as study, Key.open(study, key_path, read_only=True) as key:
        design, roster = study.design, Roster.of(study)
        options = reading_options_of(key) | {
            "rubric_name": study.rubric,
            "reviewers": list(roster.reviewers),
            "repos": [f"{repo}={path}" if repo else path for repo, path in (key.get("repos") or {}).items()],
            **{setting: key.get(setting) for setting in ("show", "hide", "protocol", "practice")},
            **{
                choice: value
                for choice, value in vars(design).items()
                if choice not in ("per_item", "overlap")
            },
        }
        if "sample" in options:  # `add --sample` may have grown it
            options["sample"] = study.census.tasks
        released = [each for each in study.people("reviewer") if each not in roster.reviewers]
    if not {"per_item", "overlap"} & set(typed):
        # Those who are left may be too few for the design that it began with.
        left = len(roster.reviewers)
        if design.overlap and (left > 1 or "reviewers" in typed):
            options["overlap"] = design.overlap
        elif min(roster.per_item, left) != min(2, left):
            options["per_item"] = min(roster.per_item, left)
    # These are about last time's runs.
    dropped = [option for option in ("systems", "fields") if options.pop(option, None)]
    left_behind = [f"its --{option}" for option in dropped if option not in typed]
    if released and "reviewers" not in typed:
        left_behind.append(f"{listed(released)}, whose work there was handed on")
    return Inheritance(options, left_behind)
