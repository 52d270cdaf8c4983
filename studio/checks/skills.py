"""What a skill must declare in its front matter."""

import re

from studio.text.front_matter import Fault, FrontMatter

_SKILL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
LONGEST_NAME, LONGEST_DESCRIPTION = 64, 1024


def skill_faults(header: FrontMatter, folder_name: str) -> list[Fault]:
    if not header.is_yaml:
        return [] if header.faults else [Fault("A skill needs front matter with a name and a description.")]
    name, description = header.values.get("name", ""), header.values.get("description", "")
    faults = [Fault(f"The skill has no {key}.") for key in ("name", "description") if not header.values.get(key)]
    mended = f"name: {folder_name}" if _is_skill_name(folder_name) else ""
    if name and not _is_skill_name(name):
        rule = f"at most {LONGEST_NAME} lowercase letters, digits and single inner hyphens"
        faults.append(Fault(f"A skill's name must be {rule}.", header.lines["name"], mended))
    elif name and folder_name and name != folder_name:
        faults.append(
            Fault(f"The skill is named “{name}” but its folder “{folder_name}”.", header.lines["name"], mended)
        )
    if len(description) > LONGEST_DESCRIPTION:
        message = f"The description has {len(description):,} characters; the limit is {LONGEST_DESCRIPTION:,}."
        faults.append(Fault(message, header.lines["description"]))
    return faults


def _is_skill_name(name: str) -> bool:
    return len(name) <= LONGEST_NAME and _SKILL_NAME.fullmatch(name) is not None
