import io
import json
import os
import random
from collections import Counter

import pytest

from studio.errors import StudioError
from studio.jobs import Cancelled, Control
from studio.learning.corrections import find_corrections
from studio.learning.transcripts import SIZE_LIMIT, streams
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32-le", "cp1252"])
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
        "Skipped 1: cut short or unreadable (at line 13)",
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


def test_speakers_are_known_in_any_spelling_and_unknown_ones_are_the_stated_cause():
    def chat(person):
        return find(json.dumps([{"Role": "ChatGPT", "content": ANSWER}, {"role": person, "content": SAID}]))

    for person in ("USER ", "User.", "ｕｓｅｒ"):
        assert [(each.answer, each.said) for each in chat(person).corrections] == [(ANSWER, SAID)]
    assert chat("Site office").notes == ("Skipped 1: by a speaker that is neither “user” nor “assistant”",)


def test_the_other_speaker_is_known_after_a_very_long_first_turn():
    pasted = "a line of the log\n" * 20_000
    (found,) = find(f"User: Look at this.\n{pasted}Assistant: {ANSWER}\nUser: {SAID}\n").corrections
    assert (found.answer, found.said) == (ANSWER, SAID)


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        (json.dumps({"role": "tool", "content": 'a "]}" \\' * 30_000}), "over 32 MB"),
        ('{"role": "tool", "content": ["}"],}', "cut short or unreadable"),
    ],
    ids=["long", "broken"],
)
@pytest.mark.parametrize("form", ["[{},{},{}]", "{}\n{}\n{}"], ids=["list", "lines"])
def test_a_message_that_cannot_be_read_costs_only_itself(monkeypatch, form, middle, cause):
    monkeypatch.setattr(streams, "RECORD_LIMIT", 200_000)
    found = find(form.format(record("assistant", ANSWER), middle, record("user", SAID)))
    assert [(each.answer, each.said) for each in found.corrections] == [(ANSWER, SAID)]
    assert found.notes == (f"Skipped 1: {cause} (at {'message' if '[' in form else 'line'} 2)",)


@pytest.mark.parametrize("form", ["[{},{}]", "{}\n{}\n"], ids=["list", "lines"])
def test_a_message_of_exactly_the_limit_is_read(monkeypatch, form):
    long = record("user", SAID + " " * 100_000)
    for limit, corrections in ((len(long), 1), (len(long) - 1, 0)):
        monkeypatch.setattr(streams, "RECORD_LIMIT", limit)
        assert len(find(form.format(record("assistant", ANSWER), long)).corrections) == corrections


def test_a_list_reads_the_same_wherever_its_chunks_end(monkeypatch):
    items = [{"text": 'a \\ "]}" \\\\', "parts": [{}, []]}, {"text": "\\"}, {}]
    for size in range(1, 12):
        monkeypatch.setattr(streams, "_CHUNK", size)
        assert list(streams.Stream(io.StringIO(json.dumps(items)), bool).items(1)) == items


def test_a_list_that_is_cut_short_keeps_what_came_before():
    found = find(json.dumps(CHAT)[:-20])
    assert [each.said for each in found.corrections] == [SAID]
    assert found.notes[-1] == "Skipped 1: cut short or unreadable, with all after message 5"


ODD_VALUES = [None, True, 7, 1.5, "", "user", f"No. \ud800 {SAID}", [], [7], [[None]], {}, {"text": 7}, {"role": []}]
ODD_BYTES = [b"", b"\n", b'"', b"\\", b"]", b"\x81", b"\x00\xd8\x00\xd8", b"[" * 3000, b'{"a":' * 3000, b"9" * 5000]
KEYS = ["type", "role", "message", "content", "text", "messages", "isMeta", "parts", "input", "payload"]
FORMS = [
    json.dumps,
    lambda records: json.dumps({"messages": records}, indent=1),
    lambda records: "\n".join(map(json.dumps, records)),
    lambda records: "\n".join(f"{('AI', 'User')[at % 2]}: No. {each}" for at, each in enumerate(records)),
]


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(inner)


def damaged(chance):
    """A sound conversation with a few values and bytes replaced, since noise never gets past the first check."""
    call = [{"type": "text", "text": ANSWER}, {"type": "tool_use", "name": "Read", "input": {}}]
    records = [*map(json.loads, (record("assistant", call), result("Done"), record("user", SAID))), dict(CHAT[3])]
    for found in chance.sample(list(objects_in(records)), 3):
        found[chance.choice(chance.choice([KEYS, list(found) or KEYS]))] = chance.choice(ODD_VALUES)
    data = chance.choice(FORMS)(records).encode(chance.choice(["utf-8", "utf-8", "utf-16"]))
    for _ in range(chance.randrange(3)):
        at = chance.choice([data.find(b": ", chance.randrange(len(data))) + 2, chance.randrange(len(data))])
        data = data[:at] + chance.choice(ODD_BYTES) + data[at + chance.choice([0, 0, 1, 30]) :] or b" "
    return data


def test_any_damage_gives_a_result_or_a_clear_error():
    chance, outcomes = random.Random(1), Counter()
    for _ in range(int(os.environ.get("STUDIO_FUZZ_ROUNDS", 1000))):
        try:
            found = find_corrections(damaged(chance) if chance.random() < 0.9 else chance.randbytes(40), Control())
        except StudioError as error:
            assert error.message.startswith("Pasted conversation")
            outcomes["refused"] += 1
        else:
            assert all(each.said and each.model_dump_json() for each in found.corrections + found.other_replies)
            outcomes["corrected" if found.corrections else "read"] += 1
    assert min(outcomes[each] for each in ("refused", "read", "corrected")) > 20


def test_the_encoding_is_found_past_a_long_plain_start_and_despite_a_cut_character():
    talk = f"Assistant: {ANSWER}\nUser: No, always write café.\nAssistant: "
    late = ("User: Look.\n" + "a line of the log\n" * 20_000 + talk).encode("cp1252")
    for data in (late, talk.encode() + "語".encode()[:2], talk.encode("utf-16-le")):
        assert [each.said for each in find_corrections(data, Control()).corrections] == ["No, always write café."]
    with pytest.raises(StudioError, match="not text in UTF-8"):
        find_corrections("User: いいえ、違います。\n".encode("shift_jis"), Control())
