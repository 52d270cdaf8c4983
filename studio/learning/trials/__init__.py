"""Trials: the same questions put to an agent with its old prompt and its new one."""
