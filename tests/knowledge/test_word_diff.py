from hypothesis import given, settings
from hypothesis import strategies as st

from studio.knowledge.word_diff import DiffRow, changed_spans, diff_rows, merged


def marked(before, after):
    old, new = changed_spans(before, after)
    return [before[start:end] for start, end in old], [after[start:end] for start, end in new]


def test_only_the_changed_words_are_marked():
    assert marked("Wait 5 seconds, then retry.", "Wait 30 seconds, then retry.") == (["5"], ["30"])


def test_a_small_word_does_not_split_a_reworded_phrase():
    old, new = marked("Search, then stop at the first match.", "Search, then open every page that names the item.")
    assert (old, new) == (["stop at the first match"], ["open every page that names the item"])


def test_an_added_negation_stands_alone():
    assert marked("Do use the cache.", "Do not use the cache.") == ([], ["not "])


def test_chinese_is_compared_by_character():
    assert marked("先看图纸编号再回答", "先看门表编号再回答") == (["图纸"], ["门表"])


def test_unrelated_lines_get_no_word_marks():
    assert marked("alpha beta gamma", "delta epsilon zeta") == ([], [])


def test_a_reworded_line_stands_beside_its_old_wording():
    rows = diff_rows("top\nDoors are rated in minutes.\nend", "top\n12345\nDoors are rated in hours.\nend")
    assert rows[1:3] == (DiffRow(None, "12345"), DiffRow("Doors are rated in minutes.", "Doors are rated in hours."))


def test_line_ends_show_only_when_they_matter():
    assert diff_rows("a\r\nb\r\n", "a\r\nc\r\n") == (DiffRow("a", "a"), DiffRow("b", "c"))
    assert diff_rows("a\r\n", "a\n") == (DiffRow("a\r", "a"),)
    assert any(row.changed for row in diff_rows("a", "a\n"))


def test_a_very_long_line_comes_in_pieces():
    line = "word " * 2000
    rows = diff_rows("", line)
    assert [row.continues for row in rows] == [False, True, True, True]
    assert "".join(row.after for row in rows) == line


def test_two_rewordings_merge_unless_they_meet():
    assert merged("Wait 5 s, then stop.", "Wait 9 s, then stop.", "Wait 5 s, then go.") == "Wait 9 s, then go."
    assert merged("Wait 5 s.", "Wait 9 s.", "Wait 7 s.") is None


@settings(derandomize=True, deadline=None)
@given(*[st.text("ab 门\n\u2028", max_size=60).map(lambda text: text + ".")] * 2)
def test_no_text_is_lost_and_what_is_unmarked_is_shared(before, after):
    rows = diff_rows(before, after)
    assert "\n".join(row.before for row in rows if row.before is not None) == before
    assert "\n".join(row.after for row in rows if row.after is not None) == after
    spans = changed_spans(before, after)
    old, new = (
        [character for at, character in enumerate(text) if not any(start <= at < end for start, end in marks)]
        for text, marks in zip((before, after), spans, strict=True)
    )
    assert old == new or spans == ([], [])
