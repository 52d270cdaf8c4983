"""Files past their line or token budget, and prompts past theirs. Only what is always loaded counts."""

from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding, brief
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent, DocumentInfo
from studio.knowledge.log_format import is_full_log
from studio.knowledge.prompt import estimate_tokens


class OverBudget(Rule):
    name = "over-budget"
    label = "Over budget"
    why = "The more an agent is given, the less each lesson counts. Tidy can propose merges and removals."
    order = 30

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        if subject.info.access == "log" and is_full_log(subject.document.data):
            yield self._full_log(subject)
        if not subject.in_use or subject.info.access == "people":
            return
        config, document = scope.snapshot.config, subject.document
        if document.split != "json" and document.line_count > config.lines:
            size, budget, unit = document.line_count, config.lines, "lines"
        else:
            size, budget, unit = estimate_tokens(document.text), config.file_tokens, "tokens (estimated)"
        if size > budget and scope.snapshot.loading(document.path).when == "always":
            longest = sorted(document.entries, key=lambda entry: -len(entry.text))[:3]
            lines = [f"{estimate_tokens(entry.text):,} tokens: {brief(entry.title)}" for entry in longest]
            yield self.finding(
                # A skill or a guide is one text, which cannot be pruned lesson by lesson.
                "hint" if document.split == "whole" else "warning",
                subject.agent,
                subject.info,
                f"{size:,} {unit}, past the budget of {budget:,}.",
                weight=0.75 * (1 - budget / size),
                evidence=[Evidence("Longest entries", "\n".join(lines))] if len(longest) > 1 else [],
            )

    def _full_log(self, subject: CheckedDocument) -> Finding:
        message = "This log is full. The studio leaves it as it is, and adds its records to a numbered log beside it."
        if problem := subject.document.problem:
            message += f" History shows no reasons from this one, because {problem.cause}."
        return self.finding("warning" if problem else "hint", subject.agent, subject.info, message)

    def in_agent(self, scope: Scope, agent: Agent) -> Iterator[Finding]:
        try:
            prompt = scope.snapshot.always_loaded(agent)
        except StudioError:
            return  # The format rule names the document that cannot be read.
        size, budget = prompt.tokens, scope.snapshot.config.prompt_tokens
        own = {info.path for info in agent.documents}
        if size > budget:
            parts = sorted(prompt.parts, key=lambda part: -part.tokens)
            largest = next((part.path for part in parts if part.path in own), parts[0].path)
            yield self.finding(
                "warning",
                agent,
                DocumentInfo(largest or agent.root, "The whole prompt"),
                f"The prompt is about {size:,} tokens, past the budget of {budget:,}.",
                weight=0.3 + 0.6 * (1 - budget / size),
                evidence=[Evidence("Largest parts", "\n".join(f"{p.tokens:,} tokens: {p.label}" for p in parts[:4]))],
            )


RULE = OverBudget()
