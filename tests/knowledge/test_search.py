import pytest

from studio.knowledge.search import excerpt, highlights, search, shelve

SHELVES = [
    shelve("a", [("Ledger", "A key for each refund."), ("Keys", "Every refund key is new."), ("Prefunding", "No.")]),
    shelve("b", [("Refund keys", "Make one."), ("退款", "退款事件可能早于扣款"), ("Café", "Повторный ПЛАТЁЖ, Straße")]),
]


def titles(query, limit=None):
    return [hit.title for hit in search(SHELVES, query, limit)]


def test_titles_come_before_phrases_and_phrases_before_scattered_words():
    assert titles("refund key") == ["Refund keys", "Keys", "Ledger"]
    assert titles("REFUND") == ["Refund keys", "Prefunding", "Ledger", "Keys"]
    assert titles("refund", limit=1) == ["Refund keys"]


def test_every_word_must_be_in_the_same_item():
    assert titles("ledger new") == titles("") == titles('" "') == titles("\0") == []
    assert titles('"each refund"') == ["Ledger"]


@pytest.mark.parametrize(
    ("query", "title", "shown"),
    [("早于", "退款", "早于"), ("платеж", "Café", "ПЛАТЁЖ"), ("strasse", "Café", "Straße"), ("cafe", "Café", "Café")],
)
def test_any_script_is_found_and_highlighted(query, title, shown):
    [hit] = search(SHELVES, query)
    text = f"{hit.title} {hit.text}"
    assert (hit.title, [text[start:end] for start, end in highlights(text, query)]) == (title, [shown])


def test_an_excerpt_shows_the_match():
    shown = excerpt("word " * 200 + "needle\nin here", "needle")
    assert shown.startswith("…word")
    assert shown.endswith("needle in here")
