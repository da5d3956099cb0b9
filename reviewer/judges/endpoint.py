"""A judge behind an OpenAI-compatible endpoint, through the official client."""

import json
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from reviewer.judges.transport import REPLY_BYTES, Ask, Connection, NoReply, Reply
from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import as_number

_TOO_LONG = re.compile(
    r"context.?(length|size|window)|too many tokens|prompt is too long|maximum.{,20}tokens", re.I
)
_REFUSED = re.compile(r"content.?(filter|policy|management)|invalid_prompt", re.I)
_BAD_SETTING = re.compile(
    r"unsupported_(parameter|value)|unknown_parameter|unrecognized request argument", re.I
)
# Gateways answer a wrong model with status 400, not 404.
_NO_MODEL = re.compile(
    r"(invalid|unknown) model|not a valid model|model.{,80}(does not exist|not found)", re.I
)
_CURES = {
    401: "Put the key in OPENAI_API_KEY, or name its variable with --api-key-env.",
    402: "Add credit to the account.",
    404: "Check --model, and --base-url, which usually ends in /v1.",
    405: "Check --base-url, which usually ends in /v1.",
}
_FAULTS = {"length": "cut-off", "content_filter": "refused"}


def plain_address(url: str) -> str:
    """Without the user, password and query, where keys are put."""
    try:
        parts = urlsplit(url)
        usable = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        )
    except ValueError:
        usable = False
    if not usable:
        raise ReviewerError(
            "it is not an http or https URL", "Give one like http://localhost:8000/v1.", "--base-url"
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"


def connect_endpoint(url: str, api_key: str, model: str, settings: Mapping[str, Any]) -> Connection:
    if not url:
        # No default: unreleased work goes nowhere that its owner did not name.
        raise ReviewerError(
            "no endpoint was named",
            "Pass --base-url or set OPENAI_BASE_URL. OpenAI's own is https://api.openai.com/v1.",
        )
    if not (api_key.isascii() and api_key.isprintable()):
        raise ReviewerError(
            "the API key holds characters that no key has", "Copy it again into its variable."
        )
    if not find_spec("openai"):
        raise ReviewerError(
            "the openai package is not installed", "Install it with `pip install openai`, or use --command."
        )
    return _connection(url, api_key, model, settings)


@asynccontextmanager
async def _connection(url: str, api_key: str, model: str, settings: Mapping[str, Any]) -> AsyncIterator[Ask]:
    import openai

    parts, address = urlsplit(url), plain_address(url)
    login, at, _ = parts.netloc.rpartition("@")
    client = openai.AsyncOpenAI(
        base_url=address.replace("://", f"://{login}{at}", 1),
        default_query=dict(parse_qsl(parts.query)),
        api_key=api_key or "none",  # local servers want none, and the client wants some
        # Both are the caller's: its waits hold back every call, and its time-out covers the whole of one.
        max_retries=0,
        timeout=None,
    )

    async def ask(prompt: str) -> Reply:
        body = {**settings, "model": model, "messages": [{"role": "user", "content": prompt}]}
        try:
            return _reply_in(await client.post("/chat/completions", body=body, cast_to=bytes))
        except openai.APIStatusError as fault:
            raise _refusal(fault.status_code, fault.response.text, fault.response.headers, address) from None
        except openai.APIError as fault:
            raise NoReply("unreachable", str(fault.__cause__ or "") or str(fault), transient=True) from None

    async with client:
        yield ask


def _reply_in(body: bytes) -> Reply:
    """Read by hand: servers that call themselves compatible leave out and add all sorts."""
    try:
        document = json.loads(body)
        choice = document["choices"][0]
        content, refusal = choice["message"].get("content") or "", choice["message"].get("refusal")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        usage = document.get("usage") or {}
        tokens = [usage.get(name) for name in ("prompt_tokens", "completion_tokens")]
        tokens_in, tokens_out = (each if isinstance(each, int) else None for each in tokens)
        text = str(refusal or content)
        fault = "refused" if refusal else _FAULTS.get(choice.get("finish_reason"), "")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        detail = f"not a chat completion: {body[:REPLY_BYTES].decode(errors='replace')}"
        raise NoReply("server-error", detail, transient=True) from None
    fault = "cut-off" if len(text) > REPLY_BYTES else fault
    return Reply(text[:REPLY_BYTES], tokens_in, tokens_out, str(document.get("model") or ""), fault)


def _refusal(status: int, body: str, headers: Mapping[str, str], address: str) -> Exception:
    detail = f"HTTP {status}: {_message_in(body)}".removesuffix(": ")
    if "insufficient_quota" in body:
        return ReviewerError(detail, _CURES[402], address)
    if status in (408, 409, 429) or status >= 500:
        reason = "rate-limited" if status == 429 else "server-error"
        return NoReply(reason, detail, transient=True, wait=_retry_after(headers))
    if status == 413 or _TOO_LONG.search(body):
        return NoReply("too-long", detail)
    if _REFUSED.search(body):
        return NoReply("refused", detail)
    if _BAD_SETTING.search(body):
        return ReviewerError(detail, "Leave a setting out with --setting NAME=null.", address)
    if status == 400 and _NO_MODEL.search(detail[:200]):
        return ReviewerError(detail, "Check --model.", address)
    if cure := _CURES.get(401 if status == 403 else status):
        return ReviewerError(detail, cure, address)
    return NoReply("rejected", detail)


def _message_in(body: str) -> str:
    try:
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        return body.strip()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, given as such or as a date (RFC 9110, 10.2.3)."""
    if (milliseconds := as_number(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    given = headers.get("retry-after", "")
    try:
        return mktime_tz(date) - time.time() if (date := parsedate_tz(given)) else as_number(given)
    except (ValueError, OverflowError):
        return None
