"""The parts of a path as git spells it, with `/` on every system, and the words that a person has for them."""


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    name = name_of(path)
    return name.rpartition(".")[0] or name


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def in_words(name: str) -> str:
    """A key or file name as a person would write it."""
    words = name.replace("_", " ").replace("-", " ").strip()
    return words.capitalize() if words.isupper() else words[:1].upper() + words[1:]


def label_of(path: str) -> str:
    if name_of(path) in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):  # In words, they would read as agents or tools.
        return name_of(path)
    return in_words(name_of(folder_of(path)) if name_of(path).lower() == "skill.md" and "/" in path else stem_of(path))


def is_skill(path: str) -> bool:
    return name_of(path).lower() == "skill.md" or name_of(folder_of(path)).lower() == "skills"
