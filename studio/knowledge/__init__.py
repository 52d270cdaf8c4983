"""Documents, entries, changes, layouts and prompts. Nothing here touches a disk or a network."""
