import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.errors import StudioError
from studio.jobs import Cancelled, Control
from studio.learning.corrections import find_corrections
from studio.learning.transcripts import SIZE_LIMIT
from tests.support.tokens import github_token

ASKED, ANSWER, SAID = "Add a test. Don't rush.", "I used unittest.", "No, we use pytest in the café repo."
CHAT = [
    {"role": "system", "content": "Never be wrong."},
    {"role": "user", "content": ASKED},
    {"role": "assistant", "content": [{"type": "text", "text": ANSWER}]},
    {"role": "user", "content": SAID},
    {"role": "assistant", "content": "Sorry."},
    {"role": "user", "content": "No problem, thanks!"},
]


def find(text, encoding="utf-8"):
    return find_corrections(text.encode(encoding), Control())


def record(role, content, **flags):
    return json.dumps({"type": role, "message": {"role": role, "content": content}, **flags})


def result(text):
    return record("user", [{"type": "tool_result", "tool_use_id": "1", "content": text}])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(CHAT, ensure_ascii=False),
        json.dumps({"title": "A chat", "Messages": CHAT}, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        "\n".join(map(json.dumps, CHAT)),
        f"User: {ASKED}\nAssistant: {ANSWER}\nUser: {SAID}\nAssistant: Sorry.\nUser: No problem, thanks!",
        f"## Human\r\n\r\n{ASKED}\r\n\r\n## Claude\r\n{ANSWER}\r\n## Human\r\n{SAID}\r\n",
        f"[10:02] **Site office:** {ASKED}\n[10:03] **Clerk:** {ANSWER}\n[10:04] **Site office:** {SAID}\n",
        f"```json\n{json.dumps(CHAT, indent=1)}\n```",
        f"\x1b[1mUser:\x1b[0m {ASKED}\nAI: {ANSWER}\n\x1b[32mUser: {SAID}\x1b[0m".replace(" ", "\xa0"),
    ],
    ids=["list", "wrapped", "lines", "labels", "headings", "names", "fenced", "coloured"],
)
def test_every_form_gives_the_same_correction(text, encoding):
    (found,) = find(text, encoding).corrections
    assert (found.asked, found.answer, found.said) == (ASKED, ANSWER, SAID)


def test_a_terminal_export_and_unlabelled_notes():
    assert [each.said for each in find(f"> {ASKED}\n\n⏺ {ANSWER}\n\n  Never mind.\n\n> {SAID}\n").corrections] == [SAID]
    assert [each.said for each in find("We met.\n\nAlways quote the sheet.\n").corrections] == [
        "Always quote the sheet."
    ]


def test_only_the_person_counts_among_user_records():
    lines = [
        record("assistant", [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": ANSWER}]),
        result("No, that is wrong"),
        result([{"type": "text", "text": "You should never do that"}]),
        record("user", "No, never respond to these", isMeta=True),
        record("user", "Wrong, said one agent to another", isSidechain=True),
        record("user", "<system-reminder>\nDon't forget\n</system-reminder>"),
        record("user", "<command-name>/stop</command-name>\n  <command-args>no, always</command-args>"),
        record("user", "<local-command-stdout>wrong</local-command-stdout>"),
        record("user", [{"type": "text", "text": "[Request interrupted by user]"}]),
        record("user", "This session is being continued from before. You should never stop."),
        record("user", f"<system-reminder>Noise</system-reminder>\n{SAID}"),
        json.dumps({"type": "file-history-snapshot"}),
        record("user", "No, this line is cut")[:-9],
    ]
    found = find("\n".join(lines))
    assert [(each.said, each.place) for each in found.corrections] == [(SAID, "line 11")]
    assert not found.other_replies
    assert found.notes == (
        "Skipped 9: tool results or notices",
        "Skipped 1: of an unknown type",
        "Skipped 1: cut short or unreadable",
    )


def test_words_typed_while_refusing_a_tool_are_the_persons():
    refusal = f"The user doesn't want to proceed with this tool use. Instead, the user said:\n{SAID}"
    assert find(result(refusal)).corrections[0].said == SAID


def test_a_secret_is_taken_out_even_where_the_text_is_cut():
    token = github_token()
    (found,) = find(f"Assistant: Done\nUser: No. {'x' * 975} {token} {'y' * 3000}").corrections
    assert token[:12] not in found.said


def test_a_long_list_is_streamed_and_can_be_cancelled():
    data = json.dumps([{"role": "assistant", "content": "word " * 2000}] * 300 + CHAT[2:]).encode()
    assert find_corrections(data, Control()).corrections[0].place == "message 302"
    control = Control(lambda _: control.cancel())
    with pytest.raises(Cancelled):
        find_corrections(data, control)


def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path):
    with (tmp_path / "huge.jsonl").open("wb") as file:
        file.truncate(SIZE_LIMIT + 1)
    causes = {tmp_path / "huge.jsonl": "500 MB", tmp_path / "gone": "cannot be read", tmp_path: "not a file"}
    for source, cause in (causes | {b"": "no messages", b"\x89PNG\r\n" + bytes(50): "not text"}).items():
        with pytest.raises(StudioError, match=cause):
            find_corrections(source, Control())


KEYS = st.sampled_from(["type", "role", "message", "content", "text", "messages", "isMeta", "parts", "input"])
WORDS = st.sampled_from(["user", "assistant", "tool_result", "tool_use", SAID, "<a-b>", "\ud800", None, 1])
VALUES = st.recursive(WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))
PIECES = st.one_of(
    st.binary(max_size=12),
    VALUES.map(lambda value: json.dumps(value).encode()),
    st.sampled_from([b"\n", b"[", b",", b'{"messages":[', b"User: ", b"AI: ", b"\xff\xfe", b'[{"a":' * 3000]),
    st.sampled_from([record("user", SAID).encode(), b"9" * 5000]),
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES, max_size=8).map(b"".join))
def test_any_bytes_give_a_result_or_a_clear_error(data):
    try:
        found = find_corrections(data, Control())
    except StudioError as error:
        assert error.message.startswith("Pasted conversation")
    else:
        assert all(each.said and each.model_dump_json() for each in found.corrections + found.other_replies)
