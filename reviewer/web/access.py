"""Who is asking, and whether the request comes from our own pages. Every request passes through here."""

import hmac
import socket
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple, cast
from urllib.parse import urlsplit

from flask import abort, current_app, g, redirect, request, url_for
from werkzeug import Response

from reviewer.model.record import Role
from reviewer.review.adjudication import AdjudicationSession, DisputeQueue
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study

_NO_LINK = "Open the private link that the organiser sent you. If it no longer works, ask them for a new one."


class Address(NamedTuple):
    host: str
    port: int
    url: str = ""  # the public one, behind a proxy

    @property
    def local_url(self) -> str:
        host = socket.gethostname() if (ip := _ip(self.host)) and ip.is_unspecified else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        ip = _ip(self.host)
        return ip.is_loopback if ip else self.host == "localhost"

    def is_known_as(self, name: str) -> bool:
        """Any other name may be a stranger's, pointed here so that their pages can read ours."""
        own = (urlsplit(each).hostname for each in (self.url, self.local_url))
        if name in ("localhost", *own):
            return True
        ip = _ip(name)
        return ip is not None and (ip.is_loopback or not self.is_loopback)


@dataclass
class Visitor:
    """One person in one role, kept between requests."""

    name: str
    session: ScoringSession | AdjudicationSession
    as_of: str  # the id of the study's last change when the session began
    queue: DisputeQueue | None = None  # an adjudicator's, once loaded
    rulings: int = 0  # in the study, as far as `queue` knows


@dataclass
class Site:
    study: Study
    address: Address
    repositories: Mapping[str, str]
    visitors: dict[tuple[str, Role], Visitor] = field(default_factory=dict)
    # One person's requests run one at a time, so that a check and the save after it cannot be parted.
    locks: dict[tuple[str, Role], threading.Lock] = field(default_factory=dict)

    @property
    def cookie(self) -> str:
        """Cookies ignore the port, so studies on one machine need names of their own."""
        return f"reviewer-{self.study.id[:12]}-{self.address.port}"


def site() -> Site:
    return cast(Site, current_app.config["SITE"])


def visitor() -> Visitor:
    return cast(Visitor, g.visitor)


def join(token: str) -> Response:
    """Moves the link's secret into a cookie, and so out of the address bar and of all later addresses."""
    if site().study.invitations.holder(token) is None:
        abort(403, _NO_LINK)
    response = redirect(url_for("home"), 303)
    is_tls = site().address.url.startswith("https:")
    # Lax, since a link is opened from mail or chat, and Strict would withhold the cookie on arrival.
    response.set_cookie(
        site().cookie, token, path=url_for("home"), httponly=True, samesite="Lax", secure=is_tls
    )
    return response


def admit() -> None:
    here = site()
    if not here.address.is_known_as(_host_name(f"//{request.headers.get('Host', '')}")):
        abort(400, "This server is not known by that name. Behind a proxy, start it with --url.")
    if request.endpoint in ("static", "join"):
        return
    # Looked up every time, so that a revoked link stops at once.
    token = request.cookies.get(here.cookie, "")
    if (holder := here.study.invitations.holder(token)) is None:
        abort(403, _NO_LINK)
    g.form_key = hmac.new(token.encode(), b"form", "sha256").hexdigest()
    if request.method not in ("GET", "HEAD"):
        _check_sender()
    elif request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not _is_navigation():
        abort(403, "Another site asked for this.")
    g.lock = here.locks.setdefault(holder, threading.Lock())
    g.lock.acquire()
    # A session keeps items and practice in memory, and these events change them.
    change = here.study.log.latest("added", "reblinded", "rubric", "merged")
    change_id, (name, role) = change.id if change else "", holder
    if holder not in here.visitors or here.visitors[holder].as_of != change_id:
        kind = ScoringSession if role == "reviewer" else AdjudicationSession
        here.visitors[holder] = Visitor(name, kind(here.study, name), change_id)
    g.visitor = here.visitors[holder]


def release(_: BaseException | None) -> None:
    if lock := g.pop("lock", None):
        lock.release()


def _check_sender() -> None:
    # With no referrer allowed, a browser gives "null" as the origin of our own forms.
    origin = request.headers.get("Origin", "null")
    is_foreign = origin != "null" and not site().address.is_known_as(_host_name(origin))
    if is_foreign or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        abort(403, "This was sent from another site.")
    if not hmac.compare_digest(request.form.get("form-key", "").encode(), g.form_key.encode()):
        abort(
            403, "This page was opened with another link than the one now in use. Open your own link again."
        )


def _is_navigation() -> bool:
    return request.headers.get("Sec-Fetch-Dest") == "document"


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _ip(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
