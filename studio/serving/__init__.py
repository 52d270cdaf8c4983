"""Gives agents the committed lessons that fit their task. A hook waits for these imports, so they stay light."""
