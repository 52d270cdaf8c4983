"""The window. Each sub-package with an `install(shell)` is a feature, found by name."""
