"""JSON of any depth: the tree of a deep stack is too much for the standard parser, which recurses."""

import json
import re
from typing import Any

_TOKEN = re.compile(r"""[\s,:]*([][{}]|"(?:[^"\\]+|\\.)*"|[^][{}\s,:]+)""")


def parse(text: str) -> dict[str, Any]:
    """Of the library's own output, which is known to be valid."""
    try:
        return dict(json.loads(text))
    except RecursionError:
        return _parse_with_stack(text)


def _parse_with_stack(text: str) -> dict[str, Any]:
    unclosed: list[list[Any]] = [[]]  # An object's keys and values take turns.
    for match in _TOKEN.finditer(text):
        token = match[1]
        if token in ("[", "{"):
            unclosed.append([])
        elif token in ("]", "}"):
            items = unclosed.pop()
            unclosed[-1].append(items if token == "]" else dict(zip(items[::2], items[1::2], strict=True)))
        else:
            unclosed[-1].append(json.loads(token))
    return dict(unclosed[0][0])
