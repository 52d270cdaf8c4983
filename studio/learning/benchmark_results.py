"""Reads benchmark results and query files, and says what fell short in each result."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict
from rapidfuzz import fuzz

from studio.errors import StudioError
from studio.knowledge.document import load_json
from studio.learning.key_spellings import fields_of
from studio.learning.quoting import clip

PASS_MARK = 0.8
_ANSWER_KEYS = ("response", "response_summary", "grounding", "grounding_score", "tools_called")
_NOTHING = ("", "none", "null", "n/a", "na", "nan", "-", "false", "0")

Record = dict[str, Any]


class BenchmarkResult(BaseModel):
    model_config = ConfigDict(frozen=True)

    key: str  # Ids repeat from file to file and from run to run, so this also covers the file and the content.
    path: str
    query: str
    engine: str = ""
    response: str = ""
    score: float | None = None
    timestamp: str = ""  # As it was written.
    tools_called: tuple[str, ...] = ()
    missing_tools: tuple[str, ...] = ()
    hallucinations: tuple[str, ...] = ()
    missed_facts: tuple[str, ...] = ()

    @property
    def scored_low(self) -> bool:
        return self.score is not None and self.score < PASS_MARK

    @property
    def faults(self) -> list[str]:
        return [
            *([f"Scored {self.score:g}"] if self.scored_low else []),
            *(f"Made up: {claim}" for claim in self.hallucinations),
            *(f"Missed: {fact}" for fact in self.missed_facts),
            *(f"Never called {tool}" for tool in self.missing_tools),
        ]

    def describe(self, length: int) -> str:
        lines = [f"Question: {self.query}", f"Answer by {self.engine or 'the agent'}: {self.response}"]
        lines += [f"Tools called: {', '.join(self.tools_called) or 'none recorded'}", *self.faults]
        if not self.faults:
            lines.append("Not scored, so it may be right or wrong" if self.score is None else "No fault")
        return "\n".join(clip(line, length) for line in lines)


def read_results(files: Iterable[tuple[str, bytes]]) -> tuple[list[BenchmarkResult], list[str]]:
    """Every result in the files, and what could not be read. One bad file hides no other."""
    records, problems = _records(files)
    queries = [record for _, record in records if "expected_tools" in record]
    by_text = {same_query(_text(query.get("query"))): query for query in queries}
    results = []
    for path, record in records:
        if any(key in record for key in _ANSWER_KEYS):
            asked = same_query(_text(record.get("query")))
            query = (asked and by_text.get(asked)) or _query_by_id(record, asked, queries)
            results.append(_result(path, record, query, problems))
    return list({result.key: result for result in results}.values()), problems


def read_queries(files: Iterable[tuple[str, bytes]]) -> list[str]:
    """The questions of query files and of results alike."""
    queries = (record.get("query") for _, record in _records(files)[0])
    return [_text(query) for query in queries if isinstance(query, str) and query.strip()]


def same_query(query: str) -> str:
    return " ".join(query.casefold().split())


def _records(files: Iterable[tuple[str, bytes]]) -> tuple[list[tuple[str, Record]], list[str]]:
    records: list[tuple[str, Record]] = []
    problems = []
    for path, data in files:
        try:
            value = load_json(path, data)
        except StudioError as error:
            problems.append(error.message)
            continue
        if isinstance(value, list):  # An object is a summary, and holds no results.
            records += [(path, fields_of(item)) for item in value if isinstance(item, dict)]
    return records, problems


def _query_by_id(record: Record, asked: str, queries: list[Record]) -> Record:
    """Ids repeat, so one counts only where the wording agrees too, or there is none to go by."""
    same_id = [query for query in queries if "id" in query and _text(query["id"]) == _text(record.get("id"))]
    alike = [query for query in same_id if not asked or fuzz.ratio(asked, same_query(_text(query.get("query")))) > 75]
    return alike[0] if len(alike) == 1 else {}


def _result(path: str, record: Record, query: Record, problems: list[str]) -> BenchmarkResult:
    grounding = fields_of(record.get("grounding"))
    name = _text(record.get("id"))
    written = _text(record.get("grounding_score") if grounding.get("score") is None else grounding["score"])
    score = _score(written)
    if score is None and written.lower() not in _NOTHING:
        problems.append(f"{path}: the score “{written[:40]}” of result {name} is not between 0 and 1, and is ignored.")
    called = _tools(record.get("tools_called"))
    # A result that does not name every tool that it called cannot be blamed for a missing one.
    named = record.get("tools_called") is not None and None not in _tool_names(record["tools_called"])
    expected = _tools(record.get("expected_tools", query.get("expected_tools"))) if named else ()
    response = _text(record.get("response") or record.get("response_summary"))
    asked, engine = _text(record.get("query") or query.get("query")) or name, _text(record.get("engine"))
    identity = json.dumps([path, name, asked, engine, response, score, _text(record.get("timestamp"))])
    return BenchmarkResult(
        key=hashlib.sha256(identity.encode()).hexdigest()[:16],
        path=path,
        query=asked,
        engine=engine,
        response=response,
        score=score,
        timestamp=_text(record.get("timestamp")),
        tools_called=called,
        missing_tools=tuple(tool for tool in expected if tool.casefold() not in map(str.casefold, called)),
        hallucinations=_texts(grounding.get("hallucinations", record.get("hallucinations"))),
        missed_facts=_texts(grounding.get("missed_facts", record.get("missed_facts"))),
    )


def _score(written: str) -> float | None:
    try:
        score = float(written.replace(",", ".").removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        return None
    return score if 0 <= score <= 1 else None


def _text(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()


def _texts(value: Any) -> tuple[str, ...]:
    texts = map(_text, value if isinstance(value, list) else [value])
    return tuple(text for text in texts if text.lower() not in _NOTHING)


def _tools(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_texts(_tool_names(value))))


def _tool_names(value: Any) -> list[Any]:
    calls = value if isinstance(value, list) else _text(value).split(",")
    return [_tool_name(fields_of(call)) if isinstance(call, dict) else call for call in calls]


def _tool_name(call: Record) -> Any:
    return call.get("name") or call.get("tool") or call.get("tool_name") or fields_of(call.get("function")).get("name")
