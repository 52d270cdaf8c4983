"""Working together through git: sharing proposals, and exchanging commits with a merge that knows entries."""
