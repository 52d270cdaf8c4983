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


def number(words):
    """For a field that names entries."""
    return lambda request: int(_number_of(request, words))


def restructure(how, update, *entries, **fields):
    """One of the updates above, as a merge, a move or the like. `entries` are a few words of each."""
    return lambda request: update(request) | {"how": how, "entries": [number(e)(request) for e in entries]} | fields


def look_ups(*wanted):
    """Each is an action and a path, and then perhaps a text and two lines."""
    names = ("action", "path", "text", "first_line", "last_line")
    return {"look_ups": [dict(zip(names, each, strict=False)) for each in wanted]}


def verdicts(by_words, otherwise="unsure"):
    """A verdict on every lesson of a batch. `by_words` has the fields for those that hold the words."""

    def answer(request):
        listed = request.messages[0].rpartition(", to judge ===\n")[2]
        found = re.findall(r"^\[(\d+)\] (.*?)(?=^\[\d+\] |\Z)", listed, re.M | re.S)
        said = [(n, next((v for words, v in by_words.items() if words in text), {})) for n, text in found]
        said = [(n, v) for n, given in said for v in (given if isinstance(given, list) else [given])]
        return {"verdicts": [{"lesson": int(n), "verdict": otherwise, "reason": "I read it."} | v for n, v in said]}

    return answer
