import re

from studio.actions.exporting import export
from studio.checks.skills import skill_faults
from studio.text.front_matter import read_front_matter


def test_every_agent_becomes_valid_skills_that_hold_all_of_its_lessons(sample, tmp_path):
    skill = {".claude/skills/Pay/SKILL.md": "# Pay\n\nWhen a bill is due.\n", ".claude/skills/Pay/run.sh": "echo\n"}
    sample.commit(skill | {"GEMINI.md": "- Be kind.\n"})
    workspace = sample.open()
    snapshot = workspace.snapshot()
    for at, agent in enumerate(snapshot.agents):
        exported = export(workspace, agent.id, tmp_path / f"out-{at}")
        skills = list(exported.folder.glob("skills/*/SKILL.md"))
        assert skills and not any("log" in path for path in exported.paths)
        for path in skills:
            assert not skill_faults(read_front_matter(path.read_text("utf-8")), path.parent.name)
            assert all(
                (path.parent / to).exists() for to in re.findall(r"\((references/.*?)\)", path.read_text("utf-8"))
            )
        words = " ".join(" ".join((exported.folder / path).read_text("utf-8") for path in exported.paths).split())
        lessons = () if agent in snapshot.experts else snapshot.entries(agent)
        assert all(" ".join(e.text.split()) in words for e in lessons if not e.text.startswith("---"))
    assert list(tmp_path.glob("out-*/skills/pay/run.sh"))


def test_an_export_never_replaces_the_agent_itself(repo, cli):
    repo.commit({"CLAUDE.md": "- Be kind.\n"})
    assert "own CLAUDE.md" in cli(repo, "export", "CLAUDE.md", str(repo.path), "--overwrite").err
    assert "No agent is called" in cli(repo, "export", "nobody", str(repo.path / "out")).err
    assert repo.git("status", "--porcelain") == ""


def test_a_skill_at_the_top_of_a_repository_keeps_its_name_and_references(repo, tmp_path):
    skill = "---\nname: tides\ndescription: Reads tide tables.\n---\n\nSee [ports](references/Big_Ports.md).\n"
    own = {"SKILL.md": skill, "references/Big_Ports.md": "# Ports\n\n- Dover.\n"}
    repo.commit(own | {"src/main.py": "pass\n"})
    exported = export(repo.open(), "SKILL.md", tmp_path / "out")
    assert exported.paths == ("CLAUDE.md", *(f"skills/tides/{path}" for path in own))
    assert {path: (exported.folder / "skills/tides" / path).read_text("utf-8") for path in own} == own
