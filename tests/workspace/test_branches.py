from studio.repository.branches import branches


def test_a_branch_may_have_a_pasted_line_separator_in_its_name(repo):
    repo.commit({"CLAUDE.md": "- Be kind.\n"})
    repo.git("branch", "tide\u2028tables")
    assert "tide\u2028tables" in branches(repo.open().repository)
