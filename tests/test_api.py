import subprocess
import sys
from pathlib import Path

import pytest

from studio import api

LESSON = {"file": "disciplines/civil.json", "action": "append_to_learned", "value": "Call before you dig."}
DECISION = "docs/decisions/0001-retainage-per-line.md"


def test_the_public_names_are_few_and_import_no_qt():
    code = "import sys, studio.api as a; print(a.__all__, [m for m in sys.modules if m in ('PySide6', 'openai')])"
    types = ["Entry", "Prompt", "PromptPart", "RecalledLesson", "StudioError"]
    names = [*types, "build_prompt", "file_proposal", "list_entries", "recall"]
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == f"{names} []"


def test_a_filed_lesson_reaches_the_prompt_only_once_approved(sample, cli):
    proposal = api.file_proposal(sample.path, [LESSON], agent="Site Clerk", title="Digging")
    assert "Call before" not in api.build_prompt(sample.path, "Site Clerk").text
    assert cli(sample, "approve", proposal).code == 0
    assert "- Learned: Call before you dig.\n" in api.build_prompt(sample.path, "Site Clerk").text
    (entry,) = [entry for entry in api.list_entries(sample.path, "site clerk") if entry.text == LESSON["value"]]
    assert (entry.agent, entry.layout, entry.field) == ("Site Clerk", "experience", "learned")


def test_a_specialists_prompt_has_its_parts_in_order(sample):
    prompt = api.build_prompt(sample.path, "billing", task="Release retainage early", design=sample.path / DECISION)
    labels = ["Definition", "Principle: Money", "Patterns", "Gotchas", "Integration", "Design context", "Task"]
    assert [part.label for part in prompt.parts] == labels
    assert "“retainage”" in prompt.parts[1].why
    assert "two logins" not in prompt.text


def test_entries_are_those_of_the_list_command(sample, cli):
    assert [vars(entry) for entry in api.list_entries(str(sample.path))] == cli(sample, "list").data


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda folder: api.build_prompt(folder / "nowhere", "billing"), "does not exist"),
        (lambda folder: api.build_prompt(folder, "nobody"), "No agent is called"),
        (lambda folder: api.build_prompt(folder, "billing", design="../x.md"), "outside the workspace"),
        (lambda folder: api.build_prompt(folder, "billing", design=".git/config"), "not a file of this workspace"),
        (lambda folder: api.file_proposal(folder, []), "one or more"),
        (lambda folder: api.file_proposal(folder, [{"value": object()}]), "cannot be written as JSON"),
        (lambda folder: api.file_proposal(folder, [LESSON, LESSON | {"file": "identity/soul.json"}]), "Only people"),
    ],
)
def test_bad_input_is_a_clear_error(sample, call, cause):
    with pytest.raises(api.StudioError, match=cause):
        call(sample.path)


def test_a_broken_document_is_not_taken_for_empty(sample):
    sample.write({"identity/experience/tone.json": '{"style": '})
    for call in (api.build_prompt, api.list_entries):
        with pytest.raises(api.StudioError, match=r"tone\.json"):
            call(sample.path, "Site Clerk")


def test_the_prompt_command_prints_exactly_the_prompt(sample, cli):
    prompt = api.build_prompt(sample.path, "Site Clerk")
    assert cli(sample, "prompt", "Site Clerk", json=False).out == prompt.text
    data = cli(sample, "prompt", "billing", "--task", "an invoice", "--design", DECISION).data
    assert data["tokens"] > 0
    assert data["text"].index("# Money") < data["text"].index("# Decision 1") < data["text"].index("# Task")


def test_recall_gives_what_the_command_does(sample, cli):
    lessons = api.recall(sample.path, "round an invoice amount", agent="billing", files=[Path("sitepay/invoices.py")])
    listed = cli(sample, "recall", "round an invoice amount", "--agent", "billing", "--file", "sitepay/invoices.py")
    assert [vars(lesson) | {"warnings": list(lesson.warnings)} for lesson in lessons] == listed.data
    assert any("rounds down" in lesson.title for lesson in lessons[:2])
    with pytest.raises(api.StudioError, match="Give a task"):
        api.recall(sample.path, " ")


def test_a_folder_whose_name_only_looks_like_a_home_is_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~old notes").mkdir()
    (tmp_path / "~old notes/AGENTS.md").write_text("- Be brief.\n", "utf-8")
    assert [entry.text.strip() for entry in api.list_entries("~old notes")] == ["- Be brief."]
