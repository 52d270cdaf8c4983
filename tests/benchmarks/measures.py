"""Each measure times the program and its peer turn about, and yields rows of the table."""

import json
import os
import resource
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from statistics import median, quantiles

from tests.benchmarks import growing, material, recalling
from tests.benchmarks.bench import megabytes
from tests.support.model_replies import aimed, lessons
from tests.support.model_server import MODEL, ModelServer

MELD_CHANGED_LINE = "#bdddff"
# The large workspace ends each title with the entry's number, and every 500th entry repeats an earlier one.
PLANTED_EVERY = 500
GROWTH_SIZES = (400, 4000)
LONG_HISTORY = 2000


@dataclass(frozen=True)
class Row:
    measure: str
    figure: float
    peer: str = ""
    limit: float | None = None
    rule: str = ""
    unit: str = "ms"

    @property
    def missed(self):
        return self.limit is not None and self.figure > self.limit

    def cells(self):
        target = "" if self.limit is None else f"{self.limit:,.0f} {self.unit}" + (self.rule and f" ({self.rule})")
        met = target and ("no" if self.missed else "yes")
        return self.measure, f"{self.figure:,.{int(self.figure < 10)}f} {self.unit}", self.peer, target, met


def _against(measure, ours, peer, theirs, times=1, unit="ms"):
    rule = "the peer" if times == 1 else f"{times} × the peer"
    return Row(measure, median(ours), f"{peer} {median(theirs):,.0f} {unit}", times * median(theirs), rule, unit)


def _git_cola(bench):
    return bench.launch(["git-cola", "--repo", bench.unchanged("real")], bench.screen.titles)


def start(bench):
    waiting = {name: bench.copy(name) for name in ("real", "large")}
    for folder in waiting.values():
        material.file_proposals(folder, 20, 3)

    def round_of_starts():
        with _git_cola(bench) as (_, milliseconds):
            yield milliseconds
        for folder in (*waiting.values(), *map(bench.unchanged, waiting)):
            yield bench.play("first_screen", folder)[0]

    list(round_of_starts())  # So that all are in the system's file cache.
    cola, *ours = zip(*(list(round_of_starts()) for _ in range(2 * len(bench.runs) - 1)), strict=True)
    for screen, real, large in (("the Inbox's first change", *ours[:2]), ("the Overview's figures", *ours[2:])):
        yield _against(f"Start to {screen} painted, real", real, "git-cola", cola, 1.5)
        yield _against("The same, large", large, "real", real, 1.25)


def overview(bench):
    runs = [[bench.play("overview_shown", bench.unchanged(name))[0] for name in ("real", "large")] for _ in bench.runs]
    real, large = (list(zip(*side, strict=True)) for side in zip(*runs, strict=True))
    yield _against("Start to Overview painted, large", large[0], "real", real[0], 1.5)
    yield _against("The same, from its key", large[1], "real", real[1], 1.5)
    yield Row("The same, until the sizes have filled in", median(large[2]), f"real {median(real[2]):,.0f} ms")


def pauses(bench):
    folder = bench.copy("large")
    material.file_proposals(folder, 20, 3)
    with ModelServer() as server:
        server.respond = lessons(aimed(lambda request: request.choices()[0], "Check the drawing first.", title="Check"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"provider": "compatible", "model": MODEL, "base_url": server.address("compatible")}
        runs = [bench.play("pauses", folder, settings)[0] for _ in bench.runs]
        server.shutdown()
    longest = {phase: median(run.get(phase, 0) for run in runs) for phase in runs[0]}
    for kind in dict.fromkeys(phase.partition(":")[0] for phase in longest):
        parts = [phase for phase in longest if phase.startswith(kind)]
        figure = median(max(run.get(phase, 0) for phase in parts) for run in runs)
        worst = max(parts, key=longest.get).partition(": ")[2]
        limit = 150 if kind in ("opening", "first showing") else 50  # Opening shows the Inbox for the first time.
        yield Row(f"Longest pause, large: {kind}" + (worst and f" (worst: {worst})"), figure, limit=limit)


def verdict(bench):
    folder = bench.copy("real")
    material.file_proposals(folder, 400, 3)
    times = [each for _ in bench.runs for each in bench.play("verdicts", folder, keys="AAR" * 10)[0]]
    within, onwards = (median(took for stayed, took in times if stayed is side) for side in (True, False))
    yield Row("Verdict key to next change painted, 400 proposals", within, limit=30)
    yield Row("The same, when that is in the next proposal", onwards, limit=30)


def table(bench):
    for name in ("real", "large"):
        keys = ["Down"] * 20 + ["T", "R"] * 5
        times = [each for _ in bench.runs for each in bench.play("down_the_table", bench.copy(name), keys=keys)[0]]
        moving, deciding = ([each for each in times if (each[0] == "Down") is side] for side in (True, False))
        yield Row(f"Moving down the table, next row painted, {name}", median(each[1] for each in moving), limit=50)
        yield Row("The same, with its evidence", median(each[2] for each in moving))
        yield Row("The same row, after a decision", median(each[1] for each in deciding), limit=50)


def timeline(bench):
    folder = bench.unchanged("large")
    path, first, last = material.most_changed(folder, bench.git(folder, "log", "--format=", "--name-only").splitlines())
    ours, git = [], []
    for _ in bench.runs:
        ours.append(bench.play("timeline", bench.unchanged("large"), path=path)[0])
        git += [bench.time_git(folder, "log", f"-L{first},{last}:{path}") for _ in range(3)]
    painted, found = zip(*ours, strict=True)
    yield _against("One entry's timeline painted, large", [run[0] for run in painted], "`git log -L`", git, 1.5)
    yield _against("The same, again", [each for run in painted for each in run[1:]], "`git log -L`", git, 0.1)
    yield Row("The same, again, without painting", median(found))


def history(bench):
    folder = growing.with_commits(bench.scratch / "long-history", LONG_HISTORY)
    run = recalling.Commands(bench)
    first, second = (run.timed(folder, "history", growing.LESSONS) for _ in range(2))
    yield _against(f"`history` of a file with {LONG_HISTORY:,} commits, again", [second], "first", [first], 0.25)


def search(bench):
    folder = bench.unchanged("large")
    queries = material.queries(folder)
    ours, memory = bench.play("search", folder, queries=queries)
    typed = [query[: length + 1] for query in queries for length in range(len(query))]
    git = [bench.time_git(folder, "grep", "-i", "-F", "-e", text) for text in typed]
    yield _against("Search keystroke to results painted, large", ours, "`git grep -i`", git)
    slow = [quantiles(times, n=10)[-1:] for times in (ours, git)]
    yield _against("The same, 90th percentile", slow[0], "`git grep -i`", slow[1])
    yield Row("Memory, large, checked and indexed", memory, limit=400, unit="MB")


def diff(bench):
    folder = bench.copy("real")
    before, after = material.long_file(folder)
    (bench.scratch / "before.md").write_text(before, "utf-8")
    (folder / "AGENTS.md").write_text(before, "utf-8")
    bench.git(folder, "add", "AGENTS.md")
    bench.git(folder, "commit", "-q", "-m", "Add a long file")
    (folder / "AGENTS.md").write_text(after, "utf-8")
    command = ["meld", bench.scratch / "before.md", folder / "AGENTS.md"]
    ours, meld = [], []
    for _ in range(len(bench.runs) + 1):
        with bench.launch(command, lambda: bench.screen.column_shows(200, 600, MELD_CHANGED_LINE)) as (_, milliseconds):
            meld.append(milliseconds)
        ours.append(bench.play("whole_file", folder)[0])
    # The first round only fills the system's file cache.
    yield _against("Start to whole-file diff painted, 5,000 lines", [run[0] for run in ours[1:]], "Meld", meld[1:])
    yield Row("The same, from the key that asks for it", median(run[1] for run in ours[1:]))


def approve(bench):
    for name in ("real", "large"):
        folder, plain = bench.copy(name), bench.copy(name)
        path = material.most_changed(plain, bench.git(plain, "ls-files").splitlines())[0]
        material.file_proposals(folder, 5 * len(bench.runs) + 1, 1)
        ours, git = [], []
        for _ in bench.runs:
            ours += bench.play("approvals", folder, count=5)[0]
            for _ in range(5):
                with (plain / path).open("a") as file:
                    file.write("\n## Another lesson\n\nCheck the drawing first.\n")
                git.append(bench.time_git(plain, "add", path) + bench.time_git(plain, "commit", "-m", "Add a lesson"))
        yield _against(f"Approve and commit one change, {name}", ours, "`git add`, `git commit`", git, 5)


def memory(bench):
    ours, browsing, cola = [], [], []
    for _ in bench.runs:
        ours.append(bench.play("settle", bench.unchanged("real"), screen="inbox")[1])
        browsing.append(bench.play("settle", bench.unchanged("real"), screen="knowledge")[1])
        with _git_cola(bench) as (process, _):
            time.sleep(2)
            cola.append(megabytes(process.pid))
    yield _against("Memory once open and checked, real", ours, "git-cola", cola, unit="MB")
    yield Row("The same, with Knowledge and a timeline shown", median(browsing), unit="MB")


def check(bench):
    def timed(folder, environment):
        command = [sys.executable, "-m", "studio", "check", "--json"]
        started = time.monotonic()
        output = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE).stdout
        return 1000 * (time.monotonic() - started), json.loads(output)

    folder = bench.copy("large")
    environment = bench.environment() | os.environ
    large, findings = timed(folder, environment)
    endings = [finding["title"].split()[-1] for finding in findings if finding["rule"] == "duplicate"]
    planted = sum(ending.isdigit() and (int(ending) + 1) % PLANTED_EVERY == 0 for ending in endings)
    measure = f"`check`, large ({planted} planted duplicates found, {len(endings) - planted} others)"
    if bench.released:
        released = environment | {"PYTHONPATH": str(bench.released)}
        timed(bench.unchanged("real"), released)  # So that it has its bytecode too.
        row = _against(measure, [large], "released `check`", [timed(folder, released)[0]], 1.25)
    else:
        row = Row(measure, large, limit=15_000)
    yield row
    with next(folder.glob(".claude/agents/*/gotchas.md")).open("a") as file:
        file.write("\n## Another lesson\n\nCheck the drawing first.\n")
    yield Row("The same, after one edit", timed(folder, environment)[0], limit=row.limit / 5, rule="a fifth of that")
    if "small" in bench.sources:
        small = timed(bench.unchanged("small"), environment)[0]
        yield _against("`check`, large, against a tenth of the size", [large], "small", [small], 15)


def growth(bench):
    def cpu(folder, *words):
        """Milliseconds of the command and of the git that it waited for."""
        command = [sys.executable, "-m", "studio", *words, "-C", folder]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, env=os.environ | bench.environment(), stdout=subprocess.DEVNULL, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)

    def made(fill):
        return [fill(bench.scratch / f"{fill.__name__}-{size}", size) for size in GROWTH_SIZES]

    def row(measure, times):
        small, large = times
        return _against(f"CPU for {measure}", [large], f"{GROWTH_SIZES[0]} take", [small], 15)

    size, folders = f"{GROWTH_SIZES[1]:,}", made(growing.with_proposals)
    yield row(f"`inbox`, {size} proposals", [cpu(each, "inbox") for each in folders])
    yield row("listing and approving them in the window", [bench.play("approve_all", each)[0] for each in folders])
    folders = made(growing.with_rewordings)
    yield row(f"`approve outside`, {size} rewordings", [cpu(each, "approve", "outside") for each in folders])
    yield row("`history` of that batch", [cpu(each, "history", growing.LESSONS) for each in folders])
    yield row(f"`history`, {size} commits", [cpu(each, "history", ".") for each in made(growing.with_commits)])


def recall(bench):
    run, real, large = recalling.Commands(bench), bench.copy("real"), bench.copy("large")
    agent, tasks = recalling.largest_agent(real), {each: recalling.tasks_for(each) for each in (real, large)}
    yield Row("First `recall`, real: indexing and checking", run.recall(real, "first"))
    yield Row("The same, large", run.recall(large, "first"))

    def round_of_calls(at):
        prompt = run.timed(real, "prompt", agent, "--task", tasks[real][at], source=bench.released)
        return prompt, *(call(each, tasks[each][at]) for call in (run.hook, run.recall) for each in (real, large))

    round_of_calls(0)  # So that the released program has its bytecode too.
    prompt, *ours = zip(*(round_of_calls(at) for _ in bench.runs for at in range(len(tasks[real]))), strict=True)
    peer = "released `prompt`" if bench.released else "`prompt`"
    for name, on_real, on_large in (("The hook", *ours[:2]), ("`recall`", *ours[2:])):
        yield _against(f"{name}, whole process, real", on_real, peer, prompt)
        yield _against("The same, large, once indexed", on_large, "real", on_real, 2)
    git = [bench.time_git(large, "grep", "-i", "-F", "-e", task) for task in tasks[large]]
    yield _against("`recall` over MCP, large", run.over_mcp(large, tasks[large] * 3), "`git grep -i`", git, 2)
    few, many = (recalling.among_files(bench.scratch / f"files-{count}", count).path for count in (1_000, 100_000))
    times = [[run.hook(each, "Hold a refund until its charge") for each in (few, many)] for _ in range(11)]
    among_few, among_many = zip(*times[1:], strict=True)
    yield _against("The hook among 100,000 files", among_many, "among 1,000", among_few, 2)
    agent = recalling.largest_agent(few)
    times = [[run.timed(each, "prompt", agent) for each in (few, many)] for _ in range(4)]
    among_few, among_many = zip(*times[1:], strict=True)
    yield _against("`prompt` among 100,000 files", among_many, "among 1,000", among_few, 2)


MEASURES = {
    each.__name__: each
    for each in (
        start,
        overview,
        pauses,
        verdict,
        table,
        timeline,
        history,
        search,
        diff,
        approve,
        memory,
        check,
        growth,
        recall,
    )
}
