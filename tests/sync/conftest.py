from tests.support.team import git_server, team

__all__ = ["git_server", "team"]
