"""Moved to studio.text.secrets."""

from studio.text.secrets import Secret as Secret
from studio.text.secrets import find_secrets as find_secrets
from studio.text.secrets import redact as redact
