import pytest

from studio.jobs import Control
from studio.learning.corrections import find_corrections
from tests.support.conversations import ASKED, MID_RUN, RECORDS, SAID, as_lines


@pytest.mark.parametrize("tool", RECORDS)
def test_each_tool_gives_what_the_person_typed_even_mid_run_and_nothing_else(tool):
    found = find_corrections(as_lines(RECORDS[tool]("/work")), Control())
    assert [each.said for each in found.corrections] == [MID_RUN, SAID] and not found.other_replies
    assert found.first_request == found.corrections[0].asked == ASKED
    assert "python -m unittest" in found.corrections[0].answer


@pytest.mark.parametrize("stray", [b"\xe9", b"\x81", b"\xe2\x80"])
def test_a_stray_byte_near_the_start_spoils_only_itself(stray):
    records, prose = RECORDS["claude"]("/work"), f"User: {ASKED}\nAI: Done.\nUser: {SAID}\n".encode()
    long_start = as_lines([records[0], {"type": "log", "text": "plain " * 100_000}, *records[1:]])
    for data in (long_start, prose, *(as_lines(each("/work")) for each in RECORDS.values())):
        found = find_corrections(data.replace(b"refunds", b"ref" + stray + b"unds", 1), Control())
        assert found.corrections[-1].said == SAID and "Windows-1252" not in str(found.notes)


def test_accents_that_were_saved_again_as_windows_1252_are_not_lost_in_silence():
    text = '{"type": "user", "message": {"role": "user", "content": "Never skip the café"}}\n'
    assert find_corrections(text.encode(), Control()).notes == ()
    assert find_corrections(text.encode("cp1252"), Control()).notes == (
        "Characters that are not UTF-8 were lost (first at line 1). Save the file as UTF-8",
    )
