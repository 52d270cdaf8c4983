"""Scripted answers to a learning request, which name their targets by a few words instead of by number."""

import re


def lessons(*updates, summary="A lesson"):
    return lambda request: {"updates": [update(request) for update in updates], "summary": summary}


def aimed(target, text="", **fields):
    """`target` is sent as it is, or computed from the request."""
    fields = {"title": "", "text": text, "justification": "It went wrong."} | fields
    return lambda request: {"target": target(request) if callable(target) else target} | fields


def add(place, text, **fields):
    return aimed(lambda request: next(target for target in request.choices() if place in target), text, **fields)


def reword(words, text, **fields):
    return aimed(lambda request: f"reword {_number_of(request, words)}", text, **fields)


def remove(words, **fields):
    return aimed(lambda request: f"remove {_number_of(request, words)}", **fields)


def _number_of(request, words):
    entries = re.findall(r"^\[(\d+)(?:, pinned)?\] (.*?)(?=^\[\d+[],]|^===|\Z)", request.messages[0], re.M | re.S)
    return next(number for number, text in entries if words in text)
