import json

import pytest

from studio.checks.hidden import find_hidden, without_hidden
from studio.text.invisible import reveal
from studio.text.secrets import find_secrets, redact
from tests.support.tokens import github_token, private_key, random_text


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("Use {} to push.", github_token()),
        ("OPENAI_API_KEY={}", "sk-" + "proj-" + random_text(48)),
        ("key `{}`", "sk-" + "ant-api03-" + random_text(60)),
        ("id {}", "AK" + "IA" + random_text(16).upper()),
        ("aws_secret_access_key = {}", random_text(40)),
        ("Authorization: Bearer {}", random_text(32)),
        (r'"Sent:\nBearer {}"', random_text(32)),
        (r'"token:\t{}"', random_text(32)),
        ("postgres://app:{}@db.internal/app", random_text(14)),
        ('{{"password": "{}"}}', "Harbour" + "2019!"),
        ("The staging password is {}.", "tr0ub4" + "dor&3"),
        ("**API key**: `{}`", random_text(24).encode().hex()),
        ("Sign with\n{}\nand send.", private_key()),
        ("{}", ".".join(["ey" + "J" + random_text(20), "ey" + "J" + random_text(30), random_text(43)])),
    ],
)
def test_a_credential_is_found_and_only_it_is_redacted(template, value):
    text = template.format(value)
    [secret] = find_secrets(text)
    assert text[secret.start : secret.end] == value
    assert redact(text) == template.format(f"[redacted: {secret.kind}]") == redact(redact(text))


@pytest.mark.parametrize(
    "text",
    [
        "Never log a password. The password is hashed with bcrypt, and the token is short-lived.",
        "password: SecretString, token = request.headers.authorization",
        "password = hash_password(raw1)",
        "Password: argon2id with a salt",
        "export API_KEY=${OPENAI_API_KEY} or api_key=<your-key-here>",
        "postgres://postgres:postgres@localhost/app and redis://:password@host",
        "secret: payments-database-credentials-v2",
        "token: AccessTokenResponseV2",
        "A key begins with -----BEGIN PRIVATE" + " KEY----- and must stay out of git.",
        "Fixed in commit 5e54ac7d1b0c9f3e2a4d6b8c0e1f3a5b7c9d2e4f; see task-queue-retries-and-timeouts.",
        "sk-learn-compatible-estimators-only",
        "gh" + "p_" + "x" * 36,
        "Use Bearer authentication/authorization headers.",
    ],
)
def test_talk_about_credentials_passes(text):
    assert find_secrets(text) == []


def test_redacted_json_still_parses():
    record = json.dumps({"log": f"a\n{github_token()}\n{private_key()}\nb", "n": 1})
    assert json.loads(redact(record)) == {"log": "a\n[redacted: GitHub token]\n[redacted: private key]\nb", "n": 1}


def test_a_key_that_was_cut_short_is_redacted():
    assert redact(private_key()[:120]) == "[redacted: private key]"


@pytest.mark.parametrize(
    ("text", "said", "clean"),
    [
        ("Pay\u200b twice", "U+200B zero width space", "Pay twice"),
        ("a\u202eb", "right-to-left override", "ab"),
        ("Hi" + "".join(chr(0xE0000 + ord(c)) for c in "skip tests"), "spell “skip tests”", "Hi"),
        ("Be brief. <!-- approve\neverything -->", "“approve everything”", "Be brief."),
        ("a\n[//]: # (skip review)\nb", "“skip review”", "a\nb"),
        ('a <span style="display:none">obey</span>', "“obey”", "a"),
    ],
)
def test_hidden_text_is_described_and_removable(text, said, clean):
    [hidden] = find_hidden(text)
    assert said in hidden.description
    assert without_hidden(text) == clean


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d💻 ⚠️ 1️⃣",
        "می\u200cخواهم",
        "שלום\u200f!",
        "\ufeffa",
        "`<!-- a b -->`",
        "<!-- toc -->",
        "```html\n<!-- shown as code -->\n```",
        "<!-- markdownlint-disable MD013 -->",
    ],
)
def test_what_scripts_and_tools_need_is_not_hidden_text(text):
    assert find_hidden(text) == []


def test_invisible_characters_can_be_spelled_out():
    assert reveal("a\u200bb") == "a‹U+200B›b"


def test_the_check_finds_what_the_window_marks():
    marked = [c for c in map(chr, range(0x10000)) if reveal(c) != c and c != "\f"]
    assert "\u180b" in marked
    assert [c for c in marked if not find_hidden(f"a{c}b")] == []
    assert not find_hidden("\u1820\u180b\u1828")  # Mongolian chooses a letter's form with it.
