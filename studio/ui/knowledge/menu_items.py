"""The commands of the Knowledge screen, as its menus list them."""

# Name, text in the Edit menu, key, icon, and place in the menu.
COMMANDS = (
    ("undo", "Undo", "Ctrl+Z", "undo-2", 10),
    ("redo", "Redo", "Ctrl+Shift+Z", "redo-2", 11),
    ("add", "Add an Entry", "Ctrl+N", "plus", 20),
    ("edit", "Edit", "Ctrl+E", "pencil", 21),
    ("text", "Edit as Text", "Ctrl+Shift+E", "file-text", 22),
    ("remove", "Remove", "Del", "trash-2", 23),
    ("up", "Move Up", "Alt+Up", "arrow-up", 30),
    ("down", "Move Down", "Alt+Down", "arrow-down", 31),
    ("move", "Move To…", "Ctrl+Shift+M", "move-right", 32),
    ("pin", "Pin or Unpin", "Ctrl+P", "pin", 40),
    ("copy", "Copy to the Draft", "", "copy", 41),
    ("contribute", "Share with the Project…", "", "share-2", 42),
    ("save", "Save to My Edits", "Ctrl+S", "save", 50),
    ("commit", "Commit My Edits", "Ctrl+Return", "check", 51),
)
STARTS = (
    ("new_discipline", "New Discipline…"),
    ("new_specialist", "New Specialist…"),
    ("new_skill", "New Skill…"),
    ("new_file", "New File…"),
    ("include", "Add a Markdown File or Folder…"),
)
