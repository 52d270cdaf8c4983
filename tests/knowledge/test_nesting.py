import pytest

from studio.knowledge.document import parse


def nested_lists(depth):
    return "".join("  " * level + "- deeper\n" for level in range(depth))


@pytest.mark.parametrize("nested", [nested_lists, lambda n: "> " * n + "deep\n", lambda n: "- " * n + "deep\n"])
def test_deep_markdown_hides_no_later_entry_and_past_the_limit_is_refused(nested):
    def read(depth):
        return parse("AGENTS.md", f"## Note: One\n\n{nested(depth)}\n## Note: Two\n\nText\n".encode())

    assert [entry.title for entry in read(64).entries] == ["Note: One", "Note: Two"]
    assert "limit of 64" in read(65).complaint
    assert "limit of 64" in read(1001).complaint


def test_a_long_rule_is_not_nesting():
    assert len(parse("AGENTS.md", b"## Note: One\n\n" + b"- " * 2000 + b"\n\n## Note: Two\n").entries) == 2
