"""The commands of the table."""

# Name, text, key and icon. They are in the table's own menu and in the command palette.
COMMANDS = (
    ("true", "Still True", "T", "check"),
    ("edit", "Edit the Lesson", "E", "pencil"),
    ("merge", "Merge…", "M", "git-compare"),
    ("remove", "Remove the Lesson", "R", "x"),
    ("reason", "Remove with a Reason…", "Shift+R", "message-square"),
    ("demand", "Load Only When Needed", "L", "archive-restore"),
    ("move", "Move the Lesson To…", "V", "move-right"),
    ("point", "Point to This File…", "P", "link"),
    ("back", "Take Back the Decision", "U", "corner-up-left"),
    ("read", "Read On", "Space", "book-open"),
    ("next", "Next Lesson", "J", "arrow-down"),
    ("previous", "Previous Lesson", "K", "arrow-up"),
    ("find", "Find a Lesson", "Ctrl+F", "search"),
    ("undo", "Undo the Last Decision", "Ctrl+Z", "undo-2"),
    ("redo", "Redo the Decision", "Ctrl+Shift+Z", "redo-2"),
    ("save", "Save the Lesson", "Ctrl+S", "save"),
    ("commit", "Review and Commit", "Ctrl+Return", "check"),
)
