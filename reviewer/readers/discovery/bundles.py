"""Which files make one run together, and what their places say where the files say nothing."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TypeVar

from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run
from reviewer.readers.discovery.scan import RunFile
from reviewer.readers.files.names import stem_of
from reviewer.readers.findings import Findings
from reviewer.readers.records.plain import DIFF, TEXT, is_answer, is_prompt
from reviewer.readers.records.swe_bench import EVALUATION, PREDICTIONS
from reviewer.readers.transcripts.formats import TRANSCRIPT_FORMATS
from reviewer.readers.transcripts.harnesses.openhands import OPENHANDS_SESSION

_Key = TypeVar("_Key", bound=Hashable)

# Names that harnesses give every run's file, and that therefore name no task.
_GENERIC_STEMS = (
    "trajectory",
    "transcript",
    "raw",
    "output",
    "answer",
    "patch",
    "diff",
    "events",
    "base_state",
)


@dataclass(frozen=True, slots=True)
class Bundle:
    entries: Sequence[RunFile]  # the first is the run's source
    task: str = ""  # for runs that name none
    task_from: str = "file"
    system: str = ""  # likewise


def is_plain(entry: RunFile) -> bool:
    return entry.format in (DIFF, TEXT)


def bundles(entries: Sequence[RunFile], findings: Findings) -> list[Bundle]:
    distinct = [same[0] for same in _grouped(entries, _file_and_labels).values()]
    laid_out = _grouped((entry for entry in distinct if "task" in entry.labels), _labels)
    loose = _without_stray_text([entry for entry in distinct if "task" not in entry.labels], findings)
    groups = [*(_without_logs(group, findings) for group in laid_out.values()), *_side_by_side(loose)]
    in_order = (sorted(group, key=is_plain) for group in groups)
    named = _with_tasks(_with_systems([Bundle(g, stem_of(g[0].path.name)) for g in in_order], findings))
    order = {id(entry): place for place, entry in enumerate(entries)}
    # Predictions and then evaluations go last, to be checked against the runs that they may repeat.
    return sorted(named, key=lambda b: (is_evaluation(b), is_harness_summary(b), order[id(b.entries[0])]))


def is_evaluation(bundle: Bundle) -> bool:
    return bundle.entries[0].format is EVALUATION


def is_harness_summary(bundle: Bundle) -> bool:
    """SWE-agent and its kin write each patch twice: in the trajectory, and in a file of predictions."""
    first = bundle.entries[0]
    name = first.path.name
    return first.format is PREDICTIONS and (stem_of(name) in ("preds", "all_preds") or name.endswith(".pred"))


def _grouped(entries: Iterable[RunFile], key: Callable[[RunFile], _Key]) -> dict[_Key, list[RunFile]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def _file_and_labels(entry: RunFile) -> Hashable:
    return entry.real_path, *entry.labels.items()


def _labels(entry: RunFile) -> Hashable:
    return entry.folder.root, *entry.labels.items()


def _without_stray_text(entries: list[RunFile], findings: Findings) -> list[RunFile]:
    """Among transcripts and tables, a text file is someone's notes or a log, and no answer."""
    structured = {(entry.source, entry.labels.get("system")) for entry in entries if not is_plain(entry)}
    kept = []
    for entry in entries:
        if entry.format is TEXT and (entry.source, entry.labels.get("system")) in structured:
            findings.passed_over.append((str(entry.path), "it is plain text among runs in other formats"))
        else:
            kept.append(entry)
    return kept


def _without_logs(group: list[RunFile], findings: Findings) -> list[RunFile]:
    """Text beside a transcript could be a test's output, so it must be named as an answer or a prompt."""
    stems = {stem_of(entry.path.name) for entry in group if entry.format in TRANSCRIPT_FORMATS}
    kept = []
    for entry in group:
        name = entry.path.name
        if (
            stems
            and entry.format is TEXT
            and not (is_answer(name) or is_prompt(name) or stem_of(name) in stems)
        ):
            findings.passed_over.append(
                (str(entry.path), "it is beside a transcript, and not named as an answer")
            )
        else:
            kept.append(entry)
    return kept


def _side_by_side(entries: list[RunFile]) -> list[list[RunFile]]:
    """A diff joins the transcript or text of its own stem, or the one transcript in its folder."""
    groups = []
    for beside in _grouped(entries, lambda entry: (entry.path.parent, *entry.labels.items())).values():
        joinable = [entry for entry in beside if is_plain(entry) or entry.format in TRANSCRIPT_FORMATS]
        groups += [[entry] for entry in beside if not (is_plain(entry) or entry.format in TRANSCRIPT_FORMATS)]
        is_generic = any(stem_of(entry.path.name) in _GENERIC_STEMS for entry in joinable)
        if is_generic and _are_one_run(joinable):
            groups.append(joinable)
            continue
        for same_stem in _grouped(joinable, lambda entry: stem_of(entry.path.name)).values():
            groups += [same_stem] if _are_one_run(same_stem) else [[entry] for entry in same_stem]
    return groups


def _are_one_run(entries: list[RunFile]) -> bool:
    """At most one diff, one text and one transcript."""
    return len({entry.format.name if is_plain(entry) else "" for entry in entries}) == len(entries)


def _with_systems(named: list[Bundle], findings: Findings) -> list[Bundle]:
    nameless = [bundle for bundle in named if _has_no_system(bundle)]
    if not _is_grid(nameless):
        return _with_systems_by_source(named, findings)
    notice = "no system was named, so the run's folder was taken for it; if that is wrong, give --layout"
    findings.notices[notice] += len(nameless)
    return [replace(b, system=_folder_name(b.entries[0].path)) if _has_no_system(b) else b for b in named]


def _with_systems_by_source(named: list[Bundle], findings: Findings) -> list[Bundle]:
    """Several folders of plain files, each given as a source, are a system each."""
    roots = [_folder_of_a_system(bundle) for bundle in named]
    folders = set(filter(None, roots))
    if len(folders) < 2:
        return named
    names = {folder: folder.name for folder in folders}
    if len(set(filter(None, names.values()))) < len(folders):  # as in `alder/out birch/out`
        # By parts, since folders on two drives of Windows have no path in common.
        shared = len(os.path.commonprefix([folder.parent.parts for folder in folders]))  # noqa: RUF071
        names = {folder: PurePath(*folder.parts[shared:]).as_posix() for folder in folders}
    notice = "no system was named, so each folder given was taken for one; if that is wrong, give SYSTEM=PATH"
    findings.notices[notice] += sum(map(bool, roots))
    return [replace(b, system=names[root]) if root else b for b, root in zip(named, roots, strict=True)]


def _folder_of_a_system(bundle: Bundle) -> Path | None:
    first = bundle.entries[0]
    is_one_run = first.path.parent == first.folder.root and bundle.task in _GENERIC_STEMS  # `t1/patch.diff`
    if not (is_plain(first) and first.source.is_folder) or "system" in first.labels or is_one_run:
        return None
    return Path(os.path.abspath(first.source.path))  # noqa: PTH100 (a link keeps its own name)


def _with_tasks(named: list[Bundle]) -> list[Bundle]:
    """The task is the file's stem, or its folder's name where stems repeat within a system."""
    stems = Counter(bundle.task for bundle in named)
    keys = [(bundle.task, _system(bundle) if stems[bundle.task] > 1 else "") for bundle in named]
    folders = defaultdict(set)
    for key, bundle in zip(keys, named, strict=True):
        folders[key].add(bundle.entries[0].path.parent)
    crowds = Counter(bundle.entries[0].path.parent for bundle in named if _may_lack_task(bundle))
    result = []
    for key, bundle in zip(keys, named, strict=True):
        first = bundle.entries[0]
        # As in `alpha=monday/ alpha=tuesday/`, where a stem comes again as a further attempt.
        is_batch = first.path.parent == first.folder.root and crowds[first.path.parent] > 1
        by_folder = bundle.task == "base_state" or (len(folders[key]) > 1 and not is_batch)
        if first.format is OPENHANDS_SESSION:  # `SESSION/events/0.json`
            result.append(replace(bundle, task=_folder_name(first.path.parent), task_from="folder"))
        elif by_folder:
            result.append(replace(bundle, task=_folder_name(first.path), task_from="folder"))
        else:
            result.append(bundle)
    return result


def _may_lack_task(bundle: Bundle) -> bool:
    first = bundle.entries[0]
    return "task" not in first.labels and (is_plain(first) or first.format in TRANSCRIPT_FORMATS)


def _has_no_system(bundle: Bundle) -> bool:
    return is_plain(bundle.entries[0]) and not bundle.entries[0].labels


def _is_grid(plain: list[Bundle]) -> bool:
    """Several names, each in several folders, as in `alpha/t1.diff`, `beta/t1.diff`, `alpha/t2.diff`."""
    places = {(bundle.task, bundle.entries[0].path.parent) for bundle in plain}
    stems = Counter(stem for stem, _ in places if stem not in _GENERIC_STEMS)
    return len(stems) > 1 and max(stems.values()) > 1


def _system(bundle: Bundle) -> Hashable:
    """Enough to tell systems apart. It reads the file only where nothing cheaper settles it."""
    first = bundle.entries[0]
    if known := first.labels.get("system") or bundle.system:
        return known
    is_settled = bundle.task in (*_GENERIC_STEMS, _folder_name(first.path))
    if is_settled or is_plain(first) or not _may_lack_task(bundle):
        return first.format.name
    quiet = replace(first, folder=replace(first.folder, findings=Findings()))
    try:
        run = next(first.format.read(quiet.open()), None)
    except ReviewerError:
        return first.format.name
    return (run.system, run.harness, run.model) if isinstance(run, Run) else first.format.name


def _folder_name(path: Path) -> str:
    return Path(os.path.abspath(path)).parent.name or "runs"  # noqa: PTH100 (a link keeps its own name)
