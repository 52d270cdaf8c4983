"""A team: a bare repository, clones with their own names, and a git server with a password on this machine."""

import base64
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler

import pytest

from studio.actions.sharing import share
from studio.actions.syncing import Consent, Exchange
from studio.jobs import Control
from studio.review import Inbox
from studio.sync.sign_in import SignIn
from studio.workspace.records import Verdict
from tests.support.loopback import LoopbackServer
from tests.support.programs import write_script
from tests.support.workspaces import Folder

USER, PASSWORD = "reviewer", "open sesame:42"
CIVIL, LOG, TOOLS = (f"experience/{name}.json" for name in ("disciplines/civil", "learning_log", "tools"))
GOTCHAS, PATTERNS = ".claude/agents/billing/gotchas.md", ".claude/agents/billing/patterns.md"
FIRST = "Check the invert levels against the survey."
SECOND = "Storm drains are on the utility sheets."
ROUNDING = "## Gotcha: Rounding\n\nRound each line before adding them up."
REFUNDS = "## Gotcha: Refunds\n\nA refund may arrive twice."
FILES = {
    "experience/soul.json": '{"name": "Clerk", "role": "Reads drawings"}\n',
    "experience/patterns.json": '{"cross_discipline": []}\n',
    TOOLS: '{\n\t"strategy": "Search first."\n}\n',
    CIVIL: json.dumps({"discipline": "Civil", "learned": [FIRST, SECOND]}, indent=2) + "\n",
    LOG: "[]\n",
    ".claude/agents/billing.md": "You look after billing.\n",
    GOTCHAS: f"# Gotchas\n\n{ROUNDING}\n\n{REFUNDS}\n",
    PATTERNS: "# Patterns\n\n## Pattern: Ledger\n\nWrite to the ledger once.\n",
    "expert/expert-prompt.md": "You know queues.\n",
    "expert/iteration-0/memory.md": "# Memory\n\n- Queues are made before use.\n",
    "src/app.py": "one = 1\n\n\n\n\ntwo = 2\n",
}


class Member(Folder):
    def propose(self, *updates, **about):
        updates = [{"action": "add", "reasoning": "Seen on site."} | update for update in updates]
        return Inbox(self.open()).propose(json.dumps({"updates": updates, **about}).encode())

    def approve(self, *updates):
        proposal = self.propose(*updates)
        return Inbox(self.open()).approve(proposal.id)

    def sync(self, sign_in=None, **consent):
        workspace = self.open()
        try:
            return Exchange(workspace, sign_in or SignIn(), Control()).sync(Consent(**consent))
        finally:
            workspace.close()

    def learned(self, path=CIVIL):
        return json.loads(self.read(path))["learned"]

    def state(self):
        """Everything that a sync which stops must leave as it was."""
        files = {p: p.read_bytes() for p in self.path.rglob("*") if p.is_file() and ".git" not in p.parts}
        return self.git("rev-parse", "HEAD"), self.git("ls-files", "-s"), files


def lesson(text, file=CIVIL):
    return {"file": file, "value": text} | ({"field": "learned"} if file.endswith(".json") else {})


def rewording(old, new, file=CIVIL):
    return lesson(new, file) | {"action": "edit", "target": old}


def shared(team, *updates):
    proposal = team.a.propose(*updates)
    share(team.a.open(), proposal.id)
    team.meet()
    return proposal.id


def give(member, proposal_id, *verdicts):
    """As the window does, without committing. `text` is a rewording."""
    inbox = Inbox(member.open())
    proposal = inbox.get(proposal_id)
    for change, fields in zip(proposal.changes, map(dict, verdicts), strict=False):
        amended = change.reworded(fields.pop("text")) if "text" in fields else None
        inbox.set_verdicts(proposal, {change.id: Verdict(amended=amended, **fields)})


class Team:
    def __init__(self, folder):
        self.folder = folder
        self.server = Folder(folder / "team.git")
        Folder(folder).git("init", "-q", "--bare", self.server.path)
        self.a = self.join("Curator A")
        self.a.write(FILES)
        (self.a.path / "expert/current").symlink_to("iteration-0")
        self.a.commit(message="Start")
        self.a.git("push", "-q", "origin", "main")
        self.b = self.join("Curator B")

    def join(self, name, *options):
        word = name.lower().replace(" ", "-")
        identity = ("-c", f"user.name={name}", "-c", f"user.email={word}@example.com")
        Folder(self.folder).git("clone", "-q", *identity, *options, self.server.path, word)
        return Member(self.folder / word)

    def meet(self, **consent):
        """A sends first, B merges, and A receives. Both must end alike, with nothing left over."""
        self.a.sync(send_all=True)
        outcome = self.b.sync(send_all=True, **consent)
        self.a.sync()
        assert (
            self.a.git("rev-parse", "HEAD") == self.b.git("rev-parse", "HEAD") == self.server.git("rev-parse", "main")
        )
        assert self.a.git("status", "--porcelain") == self.b.git("status", "--porcelain") == ""
        return outcome

    def hook(self, folder, name, script):
        write_script(folder.path / ("hooks" if folder is self.server else ".git/hooks") / name, script)

    def protect(self, but_for=None):
        refuse = '{ echo "main is protected" >&2; exit 1; }'
        self.hook(self.server, "update", f'[ "$1" != refs/heads/main ] || [ "$IS_OWNER" ] || {refuse}')
        if but_for:
            but_for.git("config", "remote.origin.receivepack", "IS_OWNER=1 git receive-pack")


class GitServer(LoopbackServer):
    """git http-backend behind a password. While `open` is cleared, requests hang."""

    def __init__(self, root):
        super().__init__(_Backend)
        self.root, self.requests, self.open = root, 0, threading.Event()
        self.open.set()
        self.url = f"http://127.0.0.1:{self.server_port}/team.git"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A cancelled client hangs up in mid-request."""

    def stop(self):
        self.open.set()
        self.shutdown()
        self.server_close()


class _Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.server.open.wait()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") != "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode():
            self._send(401, {"WWW-Authenticate": 'Basic realm="team"'}, b"")
            return
        path, _, query = self.path.partition("?")
        request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command, "REMOTE_USER": USER}
        request |= {"HTTP_" + name.upper().replace("-", "_"): value for name, value in self.headers.items()}
        request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "CONTENT_LENGTH": str(len(body))}
        served = {"GIT_PROJECT_ROOT": str(self.server.root), "GIT_HTTP_EXPORT_ALL": "1"}
        reply = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | request | served, capture_output=True
        )
        head, _, content = reply.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        self._send(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def _send(self, status, headers, content):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def git_server(team, monkeypatch):
    """Serves the team's repository, and points both clones at it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = GitServer(team.folder)
    for member in (team.a, team.b):
        member.git("remote", "set-url", "origin", server.url)
    yield server
    server.stop()
