"""Keeping keys out of all that is stored or printed, even where a server or a program echoes one."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

MASK = "[key]"

_SECRET_NAME = re.compile(r"(?:^|[_-]|API)(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(?:_\d+)?$", re.I)
_SECRET_OPTION = re.compile(r"""(?:key|token|secret|password|bearer)["']?[=: ]+["']?([^\s"'&]+)""", re.I)
_URL = re.compile(r"""https?://[^\s"']+""")
# Anything shorter is a stand-in such as "x" or "EMPTY", and masking it would mangle ordinary words.
_SHORTEST = 6
# Services echo a refused key with its middle starred out.
_STARRED = r"(?<![\w-])[\w-]{3,}\*{4,}[\w-]{2,}"


class Concealer:
    def __init__(self, environment: Mapping[str, str], key_variable: str, url: str, command: str) -> None:
        secrets = {
            v.strip() for name, v in environment.items() if name == key_variable or _SECRET_NAME.search(name)
        }
        secrets.update(_SECRET_OPTION.findall(command))
        for address in (url, *_URL.findall(command)):
            secrets.update(_in_url(address))
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= _SHORTEST
            for spelling in (secret, quote(secret, "", errors="replace"), json.dumps(secret)[1:-1])
        }
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, longest_first), _STARRED]))

    def __call__(self, value: Any) -> Any:
        """Text, or any JSON value, without the keys."""
        if isinstance(value, str):
            return self._pattern.sub(MASK, value)
        if isinstance(value, Mapping):
            return {name: self(each) for name, each in value.items()}
        return [self(each) for each in value] if isinstance(value, list | tuple) else value


def _in_url(url: str) -> Iterator[str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if user or password:
        yield password or user
        yield b64encode(f"{user}:{password}".encode(errors="replace")).decode()
    yield from (value for name, value in parse_qsl(parts.query) if "version" not in name)
