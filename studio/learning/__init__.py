"""Jobs that turn context into proposals: learning, reflection, tidying and trials."""

KEPT_TRIGGERS = "triggers"  # A folder among the workspace's private files.
