"""An experience tree's read-only context: its knowledge store and benchmark results, which git often ignores."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.document import LINK, MAX_DOCUMENT_BYTES, load_json
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import folder_of, join, name_of
from studio.learning.benchmark_results import BenchmarkResult, read_results
from studio.learning.budget import Material
from studio.settings import consent
from studio.text.ranking import most_relevant, relevance
from studio.workspace import Workspace
from studio.workspace.records import Note

IGNORED_CONTEXT = "send_ignored_context"
_STORE_FILES = ("pass1.json", "pass2.json")
_MOST_FILES = 5_000
_MOST_SENT = 6
_RECENT_RUNS = 3
_RANKED_LENGTH = 30_000


class ExperienceContext:
    def __init__(self, workspace: Workspace, agent: Agent, control: Control) -> None:
        self._workspace, self._control = workspace, control
        self._disk = workspace.disk()
        self.problems: list[str] = []
        has_any = layout_of(agent).answers_questions
        store = self._files(agent.root, "knowledge_store") if has_any else []
        self._store = [path for path in store if name_of(path).lower() in _STORE_FILES]
        self._benchmarks = self._files(agent.root, "benchmarks") if has_any else []

    @cached_property
    def ignored(self) -> set[str]:
        paths = [*self._store, *self._benchmarks]
        return self._workspace.repository.ignored(paths) if paths else set()

    @cached_property
    def withheld(self) -> set[str]:
        """What may not be sent to a model."""
        return set() if consent(self._workspace.folder, IGNORED_CONTEXT) else self.ignored

    @cached_property
    def results(self) -> list[BenchmarkResult]:
        """The newest file's first."""
        results, problems = read_results(self.benchmark_files())
        self.problems += problems
        return results

    @property
    def benchmark_paths(self) -> frozenset[str]:
        return frozenset(self._benchmarks)

    def benchmark_files(self) -> list[tuple[str, bytes]]:
        return list(self._read(self._newest_first(self._benchmarks)))

    def materials(self, subject: str, without: Sequence[str] = ()) -> tuple[list[Material], list[Note]]:
        """What may be sent and bears on `subject`, and what is held back. `without` holds keys of results."""
        sendable = [result for result in self.results if result.path not in self.withheld]
        runs = list(dict.fromkeys(result.path for result in sendable))[:_RECENT_RUNS]
        recent = [result.describe(200) for result in sendable if result.path in runs and result.key not in without]
        texts = dict(self._store_texts())
        starts = [f"{path} {text[:_RANKED_LENGTH]}" for path, text in texts.items()]
        scores = dict(zip(texts, relevance(subject, starts), strict=True))
        best = sorted(filter(scores.__getitem__, texts), key=lambda path: -scores[path])[:_MOST_SENT]
        materials = [Material(path, texts[path]) for path in best]
        chosen = "\n\n".join(recent[at] for at in most_relevant(subject, recent)[:_MOST_SENT])
        materials.append(Material("Recent benchmark results", chosen))
        held_back = [Note(label="A file that cannot be read", text=problem) for problem in self.problems]
        if others := len(texts) - len(best):
            held_back.append(Note(label="Knowledge store", text=f"{others} of {len(texts)} files, as less relevant"))
        if self.withheld:
            label = f"Knowledge-store and benchmark files that git ignores ({len(self.withheld)})"
            held_back.append(Note(label=label, text="not sent without your consent"))
        return materials, held_back

    def _store_texts(self) -> Iterator[tuple[str, str]]:
        for path, data in self._read([path for path in self._store if path not in self.withheld]):
            try:
                yield path, json.dumps(load_json(path, data), ensure_ascii=False)
            except StudioError as error:
                self.problems.append(error.message)

    def _read(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            self._control.check()
            try:
                file = self._disk.file(path)
            except StudioError as error:
                self.problems.append(error.message)
                continue
            if file and len(file.data) > MAX_DOCUMENT_BYTES:
                self.problems.append(f"{path} is larger than the limit of 8 MB.")
            elif file and file.mode != LINK:
                yield path, file.data

    def _newest_first(self, paths: list[str]) -> list[str]:
        # A checkout gives all files about the same time, and then their names, which usually hold a date, decide.
        return sorted(paths, key=lambda p: ((self._workspace.folder / p).lstat().st_mtime // 600, p), reverse=True)

    def _files(self, tree: str, name: str) -> list[str]:
        """The JSON files under the nearest folder of that name, within the workspace and through no link."""
        root = self._workspace.folder
        while not (found := [each for each in (root / tree).iterdir() if each.name.lower() == name]) and tree:
            tree = folder_of(tree)
        if not found or found[0].is_symlink():
            return []
        paths: list[str] = []
        for folder, _, files in os.walk(found[0]):
            inside = Path(folder).relative_to(root).as_posix()
            paths += [join(inside, file) for file in files if file.lower().endswith(".json")]
            if len(paths) > _MOST_FILES:
                self.problems.append(f"Only the first {_MOST_FILES:,} files of {join(tree, name)} were read.")
                break
        return sorted(paths[:_MOST_FILES])
