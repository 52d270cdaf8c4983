"""What a card calls a change, and which texts it shows for it."""

from studio.knowledge.change import Change

_ACTIONS = {"create": "New file", "replace": "Rewrite file", "rename": "Rename file", "delete": "Delete file"}


def action_name(change: Change) -> str:
    return _ACTIONS.get(change.action, change.action)


def texts_of(change: Change) -> tuple[str, str]:
    """What to show on each side. A change of spacing has no text of its own, so its spaces are drawn."""
    if change.kind != "spacing":
        return change.before or "", change.after or ""
    signs = str.maketrans({" ": "·", "\t": "→", "\n": "↵"})
    touch_ups = change.touch_ups or ()
    return "\n".join(t.old.translate(signs) for t in touch_ups), "\n".join(t.new.translate(signs) for t in touch_ups)
