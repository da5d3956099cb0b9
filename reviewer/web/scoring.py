"""A reviewer's pages. The rules are the session's."""

from collections.abc import Mapping

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from reviewer.model.item import STAGES
from reviewer.model.record import CLOSING_FLAGS, Sheet
from reviewer.review.practice import Feedback
from reviewer.review.scoring import ScoringSession
from reviewer.review.sheets import FLAGS
from reviewer.review.work import STAGE_NAMES, Work
from reviewer.store.database import StorageError
from reviewer.web import forms
from reviewer.web.access import visitor
from reviewer.web.panes import panes_of

routes = Blueprint("scoring", __name__)

_OUT_OF_DATE = (
    "Not saved. This item was answered in another tab, or its questions changed, after this page was opened. "
    "Check your answers below, and submit again if they should stand."
)


def start(session: ScoringSession) -> Response:
    return _go_to(session.start())


def find_work(code: str, stage: str) -> Work:
    """Never another's item, nor a stage that has yet to open."""
    known = next((each for each in STAGES if each == stage), None)
    return (known and _session().find(code, known)) or abort(404)


@routes.get("/items/<code>/<stage>")
def item(code: str, stage: str) -> Response | str:
    work = find_work(code, stage)
    return _page(work, work.sheet) if work.stage == stage else _go_to(work)


@routes.post("/items/<code>/<stage>")
def answer(code: str, stage: str) -> Response | str | tuple[str, int]:
    session, work, action = _session(), find_work(code, stage), request.form.get("action", "submit")
    sheet, problems = forms.read_answers(request.form, work.criteria, work.sheet)
    sheet = forms.read_remarks(request.form, work.item, sheet)
    is_current = request.form.get("version") == work.version and work.stage == stage
    if action != "submit":
        if is_current:
            session.save_draft(work, sheet)
        if action == "draft":
            return Response(status=204 if is_current else 409)
        if action == "skip":
            session.skip(work)
            return _go_to(session.next())
        return _go_to(session.previous(work) or work) if action == "back" else abort(400)
    if not is_current:
        was_sent_twice = work.practice or (work.stage == stage and work.is_submitted_as(sheet))
        return _go_to(session.next()) if was_sent_twice else (_page(work, sheet, {}, _OUT_OF_DATE), 409)
    asked = () if sheet.flag in CLOSING_FLAGS else [criterion.id for criterion in work.asked(sheet)]
    problems = {each.criterion: forms.in_words(each) for each in work.gaps(sheet)} | {
        name: problem for name, problem in problems.items() if name in asked
    }
    try:
        if problems:
            session.save_draft(work, sheet)
            return _page(work, sheet, problems, "Not submitted yet. See what is marked below."), 422
        feedback = session.submit(work, sheet)
    except StorageError as error:
        return _page(work, sheet, {}, forms.not_saved(error)), 503
    return _page(work, sheet, feedback=feedback) if feedback else _go_to(session.next())


@routes.get("/items")
def items() -> str:
    session = _session()
    return render_template("items.html", progress=session.progress(), items=session.own_items())


@routes.get("/items/<code>")
def item_where_due(code: str) -> Response:
    return _go_to(_session().find(code) or abort(404))


def _session() -> ScoringSession:
    session = visitor().session
    return session if isinstance(session, ScoringSession) else abort(404)


def _go_to(work: Work | None) -> Response:
    if work is None:
        return redirect(url_for("scoring.items"), 303)
    return redirect(url_for("scoring.item", code=work.item.code, stage=work.stage), 303)


def _page(
    work: Work,
    sheet: Sheet,
    problems: Mapping[str, str] = {},
    alert: str = "",
    feedback: Feedback | None = None,
) -> str:
    session = _session()
    panes = panes_of(work.item, work.stage, first_look=work.submitted is None)
    item_tags = [(tag.side, tag.name) for tag in sheet.tags if not tag.section]
    return render_template(
        "scoring.html",
        work=work,
        sheet=sheet,
        item=work.item,
        panes=panes,
        progress=session.progress(),
        is_new=session.is_new,
        stage_name=STAGE_NAMES[work.stage].capitalize() if len(session.study.stages) > 1 else "",
        questions=forms.questions(work.may_be_asked(), sheet, problems),
        alert=alert,
        feedback=feedback,
        flags=FLAGS,
        tag_names=list(dict.fromkeys([*session.tag_names(), *(name for _, name in item_tags)])),
        item_tags=item_tags,
        sides=("a", "b") if session.study.design.pairs else ("",),
        line_remarks=list(forms.line_remarks(sheet)),
    )
