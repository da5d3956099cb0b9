"""A tool call as steps, in one shape for each kind whatever the harness."""

from collections.abc import Callable, Iterator

from reviewer.model.run import Step, ToolKind
from reviewer.readers.transcripts.steps import edits, shell
from reviewer.readers.transcripts.steps.tools import folded
from reviewer.readers.transcripts.values import Object, at, decoded, number_at, objects_at, string_at

# Arguments go by their folded names, so `file_path` and `filePath` are one. RAW is an unnamed argument.
RAW = "input"
_PATH = "path filepath absolutepath targetfile notebookpath filename file dirpath directory dir"
_COMMAND = f"command cmd keystrokes code script chars {RAW}"
_OLD = "oldstring oldstr oldtext search"
_NEW = "newstring newstr newtext replace replacementtext inserttext newsource codeedit text content"
# Addressed to the harness, and no part of what was done.
_BOOKKEEPING = {"securityrisk", "subagenttype", "timeout", "timeoutms", "runinbackground", "activeform"}
_DONE = {"completed", "done"}


def arguments_of(given: object) -> Object:
    value = decoded(given)
    if isinstance(value, dict):
        return {folded(key) or key: each for key, each in value.items() if each is not None}
    return {} if given in (None, "") else {RAW: given}


def steps_of(kind: ToolKind, arguments: Object, work_tree: str) -> list[Step]:
    """A call that does not fit its kind's shape keeps its values, so that nothing it said is lost."""
    steps = _run(arguments, work_tree) if kind == "run" else _SHAPES.get(kind, lambda _: [])(arguments)
    return steps or [Step(kind, values_of(arguments))]


def values_of(arguments: Object) -> str:
    return "\n".join(_leaves(arguments))


def plan_of(arguments: Object) -> str:
    for key in ("todos", "plan", "tasklist", "items"):
        if entries := objects_at(decoded(arguments.get(key))):
            return "\n".join(map(_plan_entry, entries))
    return values_of({key: value for key, value in arguments.items() if key != "command"})


def _plan_entry(entry: Object) -> str:
    done = entry.get("completed") is True or string_at(entry, "status") in _DONE
    return f"[{'x' if done else ' '}] {_pick(entry, 'content step title text description')}"


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [each for key, each in value.items() if folded(key) not in _BOOKKEEPING]
    if isinstance(value, list):
        for each in value:
            yield from _leaves(each)
    elif value not in (None, "") and not isinstance(value, bool):
        yield str(value)


def _pick(arguments: Object, names: str) -> str:
    return next(filter(None, (string_at(arguments, name) for name in names.split())), "")


def _path(arguments: Object, names: str = _PATH) -> str:
    return _pick(arguments, names).removeprefix("./")


def _line(arguments: Object, *names: str) -> int:
    for name in names:
        text = string_at(arguments, name).strip()
        if text.isdecimal() and len(text) < 12:
            return int(text)
        if number := number_at(arguments, name):
            return int(number)
    return 0


def _place(arguments: Object) -> str:
    """`path`, `path:10-20`, or `path:10-` for a range with an open end."""
    first = _line(arguments, "offset", "startline", "linenumber", "start")
    last = _line(arguments, "endline", "end")
    if isinstance(pair := decoded(arguments.get("viewrange")), list):
        ends = dict(zip(("first", "last"), pair, strict=False))
        first, last = _line(ends, "first"), _line(ends, "last")
    elif count := _line(arguments, "limit"):
        last = max(first, 1) + count - 1
    elif "insertline" in arguments:
        return f"{_path(arguments)}:{_line(arguments, 'insertline') + 1}"
    return f"{_path(arguments)}:{max(first, 1)}-{last or ''}" if first > 1 or last else _path(arguments)


def _run(arguments: Object, work_tree: str) -> list[Step]:
    vector = at(arguments, "command") or at(arguments, "cmd")
    if isinstance(vector, list):
        command = shell.script_of([str(word) for word in vector])
    else:
        command = _pick(arguments, _COMMAND).strip("\n")
    if command.startswith(("apply_patch", "applypatch")) and command.count("\n*** End Patch") == 1:
        # Anything after the patch but the end of its here-document is a command of its own.
        only_patch = len(command.partition("\n*** End Patch")[2].split()) <= 1
        if only_patch and (steps := edits.patch_steps(command)):
            return steps
    folder = _pick(arguments, "workdir workingdirectory cwd dirpath directory")
    if command and folder not in ("", ".", work_tree):
        command = f"cd {folder} && {command}"
    waits = any(name in arguments for name in ("keystrokes", "chars"))
    return [Step("run", command)] if command or waits else []


def _read(arguments: Object) -> list[Step]:
    return [Step("read", _place(arguments))] if _path(arguments) else []


def _edit(arguments: Object) -> list[Step]:
    patch = _pick(arguments, f"patch patchtext diff {RAW}")
    if steps := edits.patch_steps(patch):
        return steps
    changes = [arguments_of(each) for each in objects_at(decoded(arguments.get("edits")))] or [arguments]
    pairs = edits.search_and_replace(patch) or [(_pick(each, _OLD), _pick(each, _NEW)) for each in changes]
    if any(old or new for old, new in pairs):
        return [edits.edit(_place(arguments), pairs)]
    if arguments.get("command") == "undo_edit":
        return [Step("edit", f"{_path(arguments)} (last edit undone)")]
    rest = {key: value for key, value in arguments.items() if key not in ("command", "mode")}
    return [Step("edit", values_of(rest))]


def _write(arguments: Object) -> list[Step]:
    content = "\n".join(
        _leaves([arguments.get(name) for name in ("content", "contents", "filetext", "text")])
    )
    return [edits.write(_path(arguments), content)] if _path(arguments) or content else []


def _search(arguments: Object) -> list[Step]:
    pattern = _pick(arguments, "pattern query regex searchterm globpattern filename")
    places = [
        _path(arguments, "path dirpath directory dir file"),
        _pick(arguments, "glob include includepattern fileglob filepattern"),
    ]
    place = " ".join(each for each in places if each not in ("", "."))
    return [Step("search", f"{pattern} in {place}" if place else pattern)] if pattern else []


def _web(arguments: Object) -> list[Step]:
    asked = [arguments.get(name) for name in ("url", "urls", "query", "pattern", "prompt")]
    text = "\n".join(_leaves(asked))
    return [Step("web", text)] if text else []


_SHAPES: dict[ToolKind, Callable[[Object], list[Step]]] = {
    "read": _read,
    "edit": _edit,
    "write": _write,
    "search": _search,
    "web": _web,
}
