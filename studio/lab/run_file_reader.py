"""Reads run records that another runner wrote, as JSON or YAML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from studio.errors import StudioError
from studio.knowledge.document import MAX_DOCUMENT_BYTES, load_json
from studio.lab.records import natural_order
from studio.lab.runs import Run
from studio.storage import FORMAT
from studio.text.encoding import pasting_slip, read_text
from studio.workspace.stored import NewerFormat

_SUFFIXES = (".json", ".yaml", ".yml")
_OWN_FILES = ("cohort.json", "analysis.json")
_DEEPEST = 64
_MOST_VALUES = 1_000_000
_YAML_NULLS = ("null", "Null", "NULL", "~")


def read_runs(source: Path) -> list[Run]:
    """All or nothing, since the figures of part of a cohort would be wrong. `source` may also be one file."""
    runs: dict[str, tuple[Run, str]] = {}
    try:
        for file in _record_files(source):
            name = file.name if file == source else file.relative_to(source).as_posix()
            if file.stat().st_size > MAX_DOCUMENT_BYTES:
                raise StudioError(f"{name} is over the limit of 8 MB for a run record.")
            for run in parse_runs(file.read_bytes(), name):
                if run.worker_id in runs:
                    raise StudioError(f"{runs[run.worker_id][1]} and {name} both hold the worker “{run.worker_id}”.")
                runs[run.worker_id] = (run, name)
    except OSError as error:
        raise StudioError(f"{error.filename or source} cannot be read: {error.strerror}.") from error
    if not runs:
        raise StudioError(f"{source} holds no run records. They are .json or .yaml files, one for each worker.")
    return [runs[worker][0] for worker in sorted(runs, key=natural_order)]


def parse_runs(data: bytes, name: str) -> list[Run]:
    try:
        documents = [load_json(name, data)] if name.lower().endswith(".json") else _yaml(read_text(name, data), name)
    except RecursionError:
        raise StudioError(f"{name} nests deeper than the limit of {_DEEPEST}.") from None
    _check_size(documents, name)
    records = [record for found in documents for record in (found if isinstance(found, list) else [found])]
    if not records:
        raise StudioError(f"{name} is empty.")
    return [_run(record, name) for record in records]


def _run(fields: object, name: str) -> Run:
    if not isinstance(fields, dict):
        raise StudioError(f"{name} does not hold a record with named fields.")
    if (version := str(fields.get("format", FORMAT))).isdecimal() and int(version) > FORMAT:
        raise NewerFormat(f"{name} was written by a newer Knowledge Studio (format {version}). Update to import it.")
    try:
        run = Run.model_validate({key: value for key, value in fields.items() if key.lower() != "format"})
        run.dump()
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"]) or "the record"
        cause = " is missing" if first["type"] == "missing" else f": {first['msg'].removeprefix('Value error, ')}"
        raise StudioError(f"{name}: {place}{cause}.", str(error)) from None
    except ValueError as error:
        raise StudioError(f"{name} holds an escape that is not a character.", str(error)) from None
    return run


def _record_files(source: Path) -> list[Path]:
    def records_in(folder: Path) -> Iterator[Path]:
        for file in sorted(folder.iterdir()):
            wanted = file.suffix.lower() in _SUFFIXES and not file.name.startswith(".") and file.name not in _OWN_FILES
            if wanted and file.is_file() and not file.is_symlink():
                yield file

    if source.is_file():
        return [source]
    # Runners often give each worker a folder of its own.
    folders = [folder for folder in sorted(source.iterdir()) if folder.is_dir() and not folder.is_symlink()]
    return list(records_in(source)) or [file for folder in folders for file in records_in(folder)]


def _yaml(text: str, name: str) -> list[Any]:
    import yaml

    class AsWritten(yaml.BaseLoader):
        """Keeps scalars as text. YAML's own guesses would turn the worker 010 into 8, and 1:30 into 90."""

        def construct_scalar(self, node: Any) -> Any:
            return None if node.style is None and node.value in _YAML_NULLS else super().construct_scalar(node)

        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            fields: dict[str, Any] = {}
            for key, value in node.value:
                if str(key.value) in fields:
                    raise StudioError(f"{name} gives “{key.value}” twice.")
                fields[str(key.value)] = self.construct_object(value, deep)
            merged = fields.pop("<<", [])
            for defaults in merged if isinstance(merged, list) else [merged]:
                fields = {**defaults, **fields} if isinstance(defaults, dict) else fields
            return fields

    try:
        return [document for document in yaml.load_all(text, AsWritten) if document]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', '')}, on line {mark.line + 1}" if mark else str(error).partition("\n")[0]
        # YAML stops well after a pasted fence or no-break space, and names neither.
        if pasted := re.search(r"\A\s*(?=```)|^[ -]*(?:\w+:)?(?=\xa0)", text, re.M):
            cause = pasting_slip(text[pasted.end() :], subject=f"line {len(text[: pasted.end() + 1].splitlines())}")
        raise StudioError(f"{name} is not valid YAML: {cause}.", str(error)) from None


def _check_size(documents: list[Any], name: str) -> None:
    """YAML's aliases let a small file stand for an enormous record."""
    pending, values, characters = [(document, 1) for document in documents], 0, 0
    while pending:
        value, depth = pending.pop()
        if isinstance(value, dict | list):
            if depth > _DEEPEST:
                raise StudioError(f"{name} nests deeper than the limit of {_DEEPEST}.")
            pending += [(item, depth + 1) for item in (value.values() if isinstance(value, dict) else value)]
            values += len(value)
        elif isinstance(value, str):
            characters += len(value)
        if values > _MOST_VALUES or characters > MAX_DOCUMENT_BYTES:
            raise StudioError(f"{name} expands past the limit of 8 MB or {_MOST_VALUES:,} values for a run record.")
