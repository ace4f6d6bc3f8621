"""Spellings of users' text that nothing downstream will act on."""

from __future__ import annotations

import json
import re

# Terminals act on these, or they end a line or turn the text around.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_string(text: str) -> str:
    return visible(json.dumps(text, ensure_ascii=False))
