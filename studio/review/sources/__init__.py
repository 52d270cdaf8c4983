"""Where a proposal's changes come from. `base` has the interface."""
