"""More of an item, on request: later lines, whole files, what differs in a pair, and images.

Each route finds the item as its visitor may see it now, and reaches everything else only through that item.
"""

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from reviewer.model.item import Item, Section
from reviewer.model.text import visible
from reviewer.reading.document import Document
from reviewer.reading.rows import lines_of
from reviewer.reading.tabs import difference, tabs_of, unshared_hunks
from reviewer.repository.tree import MOST_MATCHES, PatchedTree
from reviewer.review.scoring import ScoringSession
from reviewer.web.access import site, visitor
from reviewer.web.panes import FIRST_ROWS, MORE_ROWS, Notes, Part, part_of, shown_chunk
from reviewer.web.ruling import find_case, line_notes
from reviewer.web.scoring import find_work

routes = Blueprint("evidence", __name__, url_prefix="/evidence/<code>")

_MOST_PATHS = 500


@routes.get("/lines")
def lines(code: str) -> str:
    """From `chunk` on; or, given `row` or `margin`, that chunk alone."""
    item, notes = _item(code)
    section = _section(item)
    query: dict[str, int | str] = {
        name: request.args[name] for name in ("section", "path", "differ") if name in request.args
    }
    document = Document([_view(item, section)])
    index, row, margin = (max(request.args.get(name, 0, int), 0) for name in ("chunk", "row", "margin"))
    if index >= len(document.chunks) or max(row, margin) > 10**8:
        abort(404)
    if margin:
        if not (document.chunks[index].path() and section.checkout and section.checkout.applies):
            abort(404)
        document.widen(index, lines_of(_tree(section).read(document.chunks[index].path())), margin)
    if row or margin:
        part = Part(
            document.sources[0].section, query, [shown_chunk(document, index, MORE_ROWS, row, notes)], 0
        )
    else:
        part = part_of(document, query, MORE_ROWS, index, notes)
    return render_template("lines.html", item=item, part=part, is_rest_of_block=bool(row))


@routes.get("/differences")
def differences(code: str) -> str:
    item, _ = _item(code)
    parts = [
        part_of(Document([each]), {"section": request.args["section"], "differ": index}, FIRST_ROWS)
        for index, each in enumerate(_differences(item, _section(item)))
    ]
    return render_template("differences.html", item=item, parts=parts)


@routes.get("/text")
def text(code: str) -> Response:
    """The whole of a section at once, for the browser's own search."""
    item, _ = _item(code)
    return Response(visible(_view(item, _section(item)).text), mimetype="text/plain")


@routes.get("/files")
def files(code: str) -> str:
    item, _ = _item(code)
    tree, words = _tree(_section(item)), request.args.get("find", "")
    paths = [path for path in tree.paths() if words.casefold() in path.casefold()]
    return render_template(
        "files.html",
        item=item,
        section=request.args["section"],
        tree=tree,
        words=words,
        paths=paths[:_MOST_PATHS],
        paths_left_off=max(len(paths) - _MOST_PATHS, 0),
        matches=tree.search(words),
        most_matches=MOST_MATCHES,
    )


@routes.get("/images/<sha256>")
def image(code: str, sha256: str) -> Response:
    item, _ = _item(code)
    if not any(each.sha256 == sha256 for section in item.sections for each in section.images):
        abort(404)
    return Response(site().study.items.blob(sha256), mimetype="image/png")


def _item(code: str) -> tuple[Item, Notes]:
    if isinstance(visitor().session, ScoringSession):
        return find_work(code, request.args.get("stage", "product")).item, ()
    case = find_case(code)
    return case.item, list(line_notes(case))


def _section(item: Item) -> Section:
    index = request.args.get("section", -1, int)
    return item.sections[index] if 0 <= index < len(item.sections) else abort(404)


def _view(item: Item, section: Section) -> Section:
    """The section itself, a file of the tree that it changes, or how it differs from the other run's."""
    if "path" in request.args:
        return _tree(section).section(request.args["path"], section.side)
    if "differ" in request.args:
        sections, index = _differences(item, section), request.args.get("differ", -1, int)
        return sections[index] if 0 <= index < len(sections) else abort(404)
    return section


def _differences(item: Item, section: Section) -> list[Section]:
    """Of two diffs, each without the hunks that both have. Of other text, one diff between the two."""
    pairs = (tab for tab in tabs_of(item.sections) if len(tab.columns) > 1)
    tab = next((tab for tab in pairs if any(section in column for column in tab.columns)), None) or abort(404)
    return unshared_hunks(tab) if all(each[-1].kind == "diff" for each in tab.columns) else [difference(tab)]


def _tree(section: Section) -> PatchedTree:
    return PatchedTree(section.checkout or abort(404), site().study.items.blob, site().repositories)
