"""An adjudicator's pages. The rules are the session's."""

from collections.abc import Iterator, Mapping

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from reviewer.model.item import Stage
from reviewer.model.record import LineNote, Sheet
from reviewer.review.adjudication import WHY_DISPUTED, AdjudicationSession, Case, DisputeQueue
from reviewer.review.sheets import FLAGS
from reviewer.store.database import StorageError
from reviewer.store.drafts import RulingDraft
from reviewer.web import forms
from reviewer.web.access import visitor
from reviewer.web.panes import panes_of

routes = Blueprint("ruling", __name__)

_OUT_OF_DATE = (
    "Not saved. An answer, a ruling or a question changed after this page was opened. "
    "Read it again, and submit if your ruling should stand."
)


def start(session: AdjudicationSession) -> Response:
    """Where they left a ruling unfinished, or else the worst dispute."""
    drafted = next((code for code in session.drafted() if session.may_open(code, disputed=True)), None)
    return _go_to(drafted or _next_open(""))


def find_case(code: str) -> Case:
    return _session().open(code) if _session().may_open(code) else abort(404)


def line_notes(case: Case) -> Iterator[tuple[str, LineNote]]:
    """What each letter said of some lines."""
    for voice in case.voices:
        yield from ((voice.letter, note) for note in voice.line_notes)
        for tag in voice.tags:
            words = f"tagged {tag.name}" + f": {tag.note}" * bool(tag.note)
            yield voice.letter, LineNote(tag.section, tag.side, tag.first, tag.last, tag.quote, words)


@routes.get("/disputes/<code>")
def case(code: str) -> str:
    found = find_case(code)
    return _page(found, found.sheet())


@routes.post("/disputes/<code>")
def rule(code: str) -> Response | tuple[str, int]:
    session, found, action = _session(), find_case(code), request.form.get("action", "submit")
    sheet, problems = forms.read_answers(request.form, [each.criterion for each in found.questions], Sheet())
    drafts, is_current = found.drafts_in(sheet), request.form.get("version") == found.version
    if action != "submit":
        if is_current:
            session.save_drafts(found, drafts)
        if action == "draft":
            return Response(status=204 if is_current else 409)
        return _go_to(_next_open(code))
    if not is_current:
        was_sent_twice = not found.is_open and sheet.answers == found.sheet(with_drafts=False).answers
        return _go_to(_next_open(code)) if was_sent_twice else (_page(found, sheet, {}, _OUT_OF_DATE), 409)
    wanted = drafts.keys() or [each.criterion.id for each in found.questions if each.split]
    problems = {name: words for name in wanted if (words := _what_is_missing(drafts.get(name)))} | problems
    try:
        if problems:
            session.save_drafts(found, drafts)
            return _page(found, sheet, problems, "Not ruled yet. See what is marked below."), 422
        with session.study.transaction():
            ruled = [session.rule(found, name, draft.answer, draft.reason) for name, draft in drafts.items()]
    except StorageError as error:
        return _page(found, sheet, {}, forms.not_saved(error)), 503
    is_open = bool(ruled) and ruled[-1].is_open
    visitor().rulings += len(ruled)
    _queue().mark(code, is_open)
    return _go_to(code if is_open else _next_open(code))


@routes.get("/disputes")
def disputes() -> str:
    return render_template("disputes.html", queue=_queue(afresh=True), withheld=_session().withheld)


def _session() -> AdjudicationSession:
    session = visitor().session
    return session if isinstance(session, AdjudicationSession) else abort(404)


def _queue(afresh: bool = False) -> DisputeQueue:
    """Kept between requests until someone else rules, since it takes time to list in a large study."""
    queue, rulings = visitor().queue, _session().study.log.count("ruling")
    if queue is None or afresh or rulings != visitor().rulings:
        visitor().rulings = rulings
        queue = visitor().queue = DisputeQueue(_session().queue(), _session().ruled())
    return queue


def _go_to(code: str | None) -> Response:
    return redirect(url_for("ruling.case", code=code) if code else url_for("ruling.disputes"), 303)


def _next_open(code: str) -> str | None:
    """Each is checked, since a colleague or a reviewer may have settled it since the queue was listed."""
    queue = _queue(afresh=not (code and _queue().open))
    while (index := queue.next_open(queue.codes.index(code) if code in queue.codes else -1)) is not None:
        if _session().may_open(following := queue.codes[index], disputed=True):
            return following
        queue.mark(following, is_open=False)
    return None


def _what_is_missing(draft: RulingDraft | None) -> str:
    if draft and draft.open_points:
        return "Choose Yes or No for every point."
    if draft is None or (draft.answer is None and not draft.unscorable):
        return "Choose your ruling."
    return "" if draft.reason else "A ruling needs a reason. Say why, in a few words."


def _page(found: Case, sheet: Sheet, problems: Mapping[str, str] = {}, alert: str = "") -> str:
    criteria = [each.criterion for each in found.questions]
    stage: Stage = next((each.criterion.stage for each in found.questions if each.split), "product")
    return render_template(
        "ruling.html",
        case=found,
        item=found.item,
        panes=panes_of(found.item, stage, first_look=found.is_open, notes=list(line_notes(found))),
        queue=_queue(),
        questions=[each._replace(when="") for each in forms.questions(criteria, sheet, problems)],
        criteria=found.rubric.criteria_for(found.item.points),
        why=WHY_DISPUTED,
        flags=FLAGS,
        alert=alert,
    )
