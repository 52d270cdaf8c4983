"""Jobs that turn context into proposals: learning, reflection, tidying and trials."""
