"""The Flask application: its routes, its headers and its error pages."""

import sys
from collections.abc import Mapping
from pathlib import Path
from traceback import extract_tb

from flask import Flask, g, render_template, request
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import HTTPException, NotFound

from reviewer.model.errors import ReviewerError
from reviewer.model.text import count, visible
from reviewer.review.scoring import ScoringSession
from reviewer.store.database import StorageError
from reviewer.store.study import Study
from reviewer.version import __version__
from reviewer.web import evidence, ruling, scoring
from reviewer.web.access import Address, Site, admit, join, release, visitor

LARGEST_REQUEST = 1_000_000  # bytes

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(study: Study, address: Address, repositories: Mapping[str, str]) -> Flask:
    app = Flask(__name__)
    app.config.update(
        SITE=Site(study, address, repositories),
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
        MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST,
        SEND_FILE_MAX_AGE_DEFAULT=3_600,
    )
    app.jinja_options = {"finalize": _shown, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(
        count=count, release=__version__, study_name=study.name, is_packet=bool(study.packet)
    )
    app.before_request(admit)
    app.teardown_request(release)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _error_page)
    app.add_url_rule("/", "home", _home)
    app.add_url_rule("/join/<token>", "join", join)
    for module in (scoring, ruling, evidence):
        app.register_blueprint(module.routes)
    return app


def _home() -> Response:
    session = visitor().session
    return scoring.start(session) if isinstance(session, ScoringSession) else ruling.start(session)


def _shown(value: object) -> object:
    """Escaping keeps text from acting as markup. This keeps it from hiding or reordering other text."""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response


def _error_page(error: Exception) -> tuple[str, int]:
    if isinstance(error, NotFound):
        # The same whether or not it exists, so that addresses cannot be probed.
        status, words = 404, "Nothing is here for you. The item may have been handed on, or settled."
    elif isinstance(error, HTTPException):
        status, words = error.code or 400, error.description or error.name
    elif isinstance(error, StorageError):
        print(visible(f"Error: {error}"), file=sys.stderr)
        status, words = 503, f"The study's file could not be used: {error.cause}. Tell the organiser."
    elif isinstance(error, ReviewerError):
        status, words = 400, f"{error.cause[:1].upper()}{error.cause[1:]}. {error.cure}"
    else:
        # Neither the message nor the address is printed: they could quote a run, an answer or a link.
        frames = [f"{Path(f.filename).name}:{f.lineno}" for f in extract_tb(error.__traceback__)[-5:]]
        print(f"A fault in reviewer: {type(error).__name__} at {', '.join(frames)}", file=sys.stderr)
        status, words = 500, "Something went wrong in reviewer. Tell the organiser."
    return render_template("error.html", words=words, is_admitted="visitor" in g), status
