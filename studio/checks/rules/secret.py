"""Credentials in knowledge, which every prompt and every clone would carry."""

from collections.abc import Iterator

from studio.checks.finding import Evidence, Finding, brief
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.knowledge.entry import digest_of
from studio.text.secrets import find_secrets, redact


class SecretRule(Rule):
    name = "secret"
    label = "Secrets"
    why = "A credential here goes into every prompt and every clone. Revoke it too: git keeps the old text."
    order = 0

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        text = subject.document.text
        for secret in find_secrets(text):
            place = subject.place_of(secret.start)
            line_start = text.rfind("\n", 0, secret.start) + 1
            shown = redact(text[line_start : secret.end])[-160:]
            yield self.finding(
                "error",
                subject.agent,
                place,
                f"This holds what looks like a credential ({secret.kind}).",
                basis=digest_of(text[secret.start : secret.end]),
                weight=1.0,
                line=text.count("\n", 0, secret.start) + 1,
                evidence=[Evidence("Where", brief(shown, 200))],
                fixes=scope.rewording("Blank it out", subject, place, redact),
            )


RULE = SecretRule()
