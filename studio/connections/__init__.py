"""Sets coding tools up to use the studio, in the person's own settings."""
