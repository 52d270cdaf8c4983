import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from studio.actions.cloning import clone, folder_name
from studio.actions.sharing import share
from studio.errors import StudioError
from studio.jobs import Cancelled, Control
from studio.repository import user_environment
from studio.review import Inbox
from studio.sync.network import Offline, SignInFailed
from studio.sync.sign_in import SignIn, SignInAnswer
from tests.support.team import FIRST, LOG, PASSWORD, SECOND, USER, Member, lesson


def typing(asked, password=PASSWORD):
    return SignIn(lambda question: asked.append(question) or SignInAnswer(password, USER))


@pytest.mark.parametrize("over_http", [False, True])
def test_share_approve_add_at_once_and_end_alike(team, request, over_http):
    server = request.getfixturevalue("git_server") if over_http else None
    asked = []
    members = {team.a: typing(asked), team.b: typing(asked)}
    proposal = team.a.propose(lesson("Shared lesson."))
    share(team.a.open(), proposal.id)
    for member, sign_in in members.items():
        member.sync(sign_in)
    Inbox(team.b.open()).approve(proposal.id)
    team.a.approve(lesson("Alpha lesson."))
    team.b.approve(lesson("Beta lesson."))
    with ThreadPoolExecutor() as pool:
        list(pool.map(Member.sync, members, members.values()))
    for member, sign_in in members.items():
        member.sync(sign_in)
    assert team.a.state()[:2] == team.b.state()[:2]
    assert team.a.git("status", "--porcelain") == team.b.git("status", "--porcelain") == ""
    new = ["Alpha lesson.", "Beta lesson.", "Shared lesson."]
    assert sorted(team.a.learned()) == sorted([FIRST, SECOND, *new])
    assert sorted(record["updates"][0]["added"] for record in json.loads(team.a.read(LOG))) == new
    assert [(q.kind, q.text + "/team.git") for q in asked] == ([("login", server.url)] * 2 if server else [])


def test_a_wrong_or_missing_password_fails_plainly_and_is_asked_again(team, git_server, cli):
    asked = []
    sign_in = typing(asked, "wrong horse")
    for _ in range(2):
        with pytest.raises(SignInFailed, match="did not accept") as failed:
            team.a.sync(sign_in)
    assert len(asked) == 2 and "wrong horse" not in failed.value.details
    with pytest.raises(SignInFailed, match="cancelled"):
        team.a.sync(SignIn(lambda _: None))
    assert "sign in" in cli(team.a, "sync").err


def test_a_credential_helper_keeps_the_password(team, git_server, tmp_path):
    team.a.git("config", "credential.helper", f"store --file='{tmp_path.as_posix()}/kept'")
    team.a.sync(typing([]))
    team.a.approve(lesson("Alpha lesson."))
    assert team.a.sync().sent == 1


def test_offline_work_goes_on(team, git_server):
    git_server.stop()
    team.a.git("remote", "set-url", "origin", git_server.url.replace("//", "//someone:hunter22@"))
    with pytest.raises(Offline) as failed:
        team.a.sync()
    assert "hunter22" not in failed.value.message + failed.value.details
    team.a.approve(lesson("Alpha lesson."))
    team.a.git("remote", "set-url", "origin", team.server.path)
    assert team.a.sync().sent == 1


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in checks that it has no POSIX terminal")
def test_the_questions_of_ssh_reach_the_person(team, tmp_path, monkeypatch):
    """The stand-in for ssh asks as OpenSSH does, then runs git's command here."""
    ssh = tmp_path / "ssh"
    ssh.write_text(
        "#!/bin/sh\n"
        '[ "$SSH_ASKPASS_REQUIRE" = force ] && ! (: </dev/tty) 2>/dev/null || exit 255\n'
        '[ "$("$SSH_ASKPASS" "Continue connecting (yes/no/[fingerprint])?")" = yes ] || exit 255\n'
        'for try in 1 2; do [ "$("$SSH_ASKPASS" "Enter passphrase for key:")" = right ] && exec sh -c "$2"; done\n',
        "utf-8",
        newline="\n",
    )
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH", str(ssh))
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    team.a.git("remote", "set-url", "origin", f"localhost:{team.server.path}")
    answers, kinds = iter(["", "wrong", "right"]), []
    team.a.sync(SignIn(lambda question: kinds.append(question.kind) or SignInAnswer(next(answers))))
    assert kinds == ["confirm", "secret", "secret"]


@pytest.mark.skipif(sys.platform == "win32", reason="only the macOS and Linux apps are frozen")
def test_a_frozen_app_is_asked_through_its_own_entry_point(tmp_path, monkeypatch):
    app = tmp_path / "Knowledge Studio's app"
    app.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m studio "$@"\n', "utf-8", newline="\n")
    app.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(app))
    with SignIn(lambda _: SignInAnswer("pässword")).listening() as asking:
        command, environment = [asking["GIT_ASKPASS"], "Passphrase:"], user_environment() | asking
        assert subprocess.run(command, env=environment, capture_output=True).stdout.decode() == "pässword\n"
    assert subprocess.run(command, env=environment).returncode == 1


def test_cloning_reports_progress_and_stores_no_password(git_server, tmp_path):
    address, stages = git_server.url.replace("//", f"//{USER}:open%20sesame:42@"), []
    folder = clone(f" git clone {address}\n", tmp_path / "new" / "copy", SignIn(), Control(stages.append))
    assert Member(folder).learned() == [FIRST, SECOND]
    assert "sesame" not in (folder / ".git/config").read_text("utf-8")
    assert any(stage.total for stage in stages)
    with pytest.raises(StudioError, match="exists already"):
        clone(git_server.url, folder, SignIn(), Control())


def test_a_failed_or_cancelled_clone_leaves_nothing(git_server, tmp_path):
    folder, control = tmp_path / "new" / "copy", Control()
    with pytest.raises(StudioError, match="No workspace was found"):
        clone(git_server.url + "x", folder, typing([]), control)
    git_server.open.clear()
    git_server.requests = 0
    with ThreadPoolExecutor() as pool:
        cloning = pool.submit(clone, git_server.url, folder, SignIn(), control)
        while not git_server.requests and not cloning.done():
            time.sleep(0.01)
        control.cancel()
        assert isinstance(cloning.exception(60), Cancelled)
    assert not folder.parent.exists()


def test_a_server_whose_default_branch_is_missing_still_gives_files(team, tmp_path):
    team.server.git("symbolic-ref", "HEAD", "refs/heads/master")
    assert Member(clone(str(team.server.path), tmp_path / "copy", SignIn(), Control())).learned() == [FIRST, SECOND]


@pytest.mark.parametrize(
    "address",
    ["https://example.com/t/notes.git/", "git@example.com:notes.git", "https://example.com/t/notes/tree/main/docs"],
)
def test_the_folder_is_named_after_the_address(address):
    assert folder_name(address) == "notes"
