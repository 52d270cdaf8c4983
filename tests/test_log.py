import logging
import sys
import threading

import pytest

from studio import error_log
from studio.jobs import Jobs, Lane
from studio.llm import Message, Model, ModelChoice
from tests.support.model_server import Fault


@pytest.fixture
def recording(monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(logging.getLogger("studio"), "handlers", [])
    error_log.catch_errors(print)


def test_verbose_prints_git_calls_without_the_password_in_an_address(repo, cli, model_server):
    host = model_server.url().split("/")[2]
    for password in ("hun/ter 22", "hunter22"):  # Git refuses the first, and repeats it in its error.
        done = cli(repo, "sync", "--connect", f"http://someone:{password}@{host}/team.git", "--verbose", json=False)
        logged = [line for line in done.err.splitlines() if " DEBUG " in line]
        assert any(f"git ls-remote --heads -- http://{host}/team.git" in line for line in logged)
        assert any("git ls-remote ended with" in line for line in logged)
        assert password not in done.err
    assert cli(repo, "list", "--verbose").data == cli(repo, "list").data
    assert "DEBUG" not in cli(repo, "list").err


def test_the_log_has_jobs_and_model_calls_without_a_key_that_the_server_repeats(recording, model_server):
    key = "plain-word"
    model_server.reply("Hello", Fault(400, f"The key {key} is not welcome."))
    model, jobs = Model(ModelChoice("compatible", "scripted", model_server.url(), key)), Jobs()
    for _ in range(2):
        job = jobs.submit(Lane.MODEL, "Greeting", lambda control: model.say("Greet.", [Message("user", "Hi")], control))
        status = job.wait()
    assert "not welcome" in status.error.details
    assert not error_log.log_file().exists()
    logged = error_log.write_log().read_text("utf-8")
    for expected in ("started: Greeting", "Calling scripted at 127.0.0.1", "scripted answered", "failed: REJECTED"):
        assert expected in logged
    assert key not in logged and "Greet." not in logged


def test_a_full_log_is_set_aside(recording):
    file = error_log.write_log()
    file.write_text("x" * 1_000_000, "utf-8")
    logging.getLogger("studio.jobs").warning("The next line")
    assert "The next line" in file.read_text("utf-8") and file.stat().st_size < 1_000_000
    assert file.with_name("studio.log.1").stat().st_size == 1_000_000
