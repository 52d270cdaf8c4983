"""Follows the recipe for a layout, with a file ending that the studio has never met."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from studio.actions.new_files import new_file
from studio.history import History
from studio.learning.places import ranked_places
from studio.review import Inbox
from studio.ui.workspace_state import current_stamp
from tests.support.team import Team, lesson, rewording

PROJECT = Path(__file__).parents[2]
LORE = "lore/deploys.lore"
LAYOUT = """
from studio.knowledge.document import File
from studio.knowledge.layouts.base import Agent, DocumentInfo, Layout, file_parts
from studio.knowledge.paths import label_of
from studio.knowledge.prompt import Prompt


class Lore(Layout):
    name = "lore"
    label = "Lore"
    summary = "Lists of sayings."
    order = 50
    endings = (".lore",)

    def discover(self, tree, paths):
        documents = tuple(DocumentInfo(path, label_of(path)) for path in paths if path.startswith("lore/"))
        return [Agent("lore", "Storyteller", self.name, "lore", documents)] if documents else []

    def prompt(self, tree, agent, task, design):
        return Prompt(tuple(file_parts(tree, agent.documents)))

    def starter(self):
        return {"lore/sayings.lore": File(b"- Start small.\\n")}


LAYOUT = Lore()
"""


def test_a_layout_with_a_new_ending_is_one_file(tmp_path):
    """Layouts are found at import, so a copy of the source with the new file runs in a process of its own."""
    source = shutil.copytree(PROJECT / "studio", tmp_path / "source/studio")
    (source / "resources").symlink_to(PROJECT / "resources")
    (source / "knowledge/layouts/lore.py").write_text(LAYOUT, "utf-8")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(source.parent), str(PROJECT)])}
    done = subprocess.run([sys.executable, __file__, tmp_path], env=environment, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, "Every step worked.\n"), done.stderr


def use_the_layout(team):
    team.a.commit({LORE: "# Deploys\n\n- Never on a Friday.\n- Tag first.\n"})
    team.meet()
    snapshot = team.b.open().snapshot()
    agent = snapshot.agent("Storyteller")
    assert [entry.text for entry in snapshot.entries(agent)] == ["- Never on a Friday.", "- Tag first."]
    assert "Tag first." in snapshot.prompt(agent).text
    assert [place.path for place in ranked_places(snapshot, agent, "Releases")] == [LORE]
    assert new_file(snapshot, agent, "On call").path == "lore/on-call.lore"

    # An outside edit comes up entry by entry, and the window notices a second edit to the same file.
    team.a.write({LORE: team.a.read(LORE) + "- Warm\n"})
    stamp = current_stamp(team.a.open())
    team.a.write({LORE: team.a.read(LORE).replace("Warm", "Warm the cache.")})
    assert current_stamp(team.a.open()) != stamp
    inbox = Inbox(team.a.open())
    assert [(change.action, change.after) for change in inbox.get("outside").changes] == [("add", "- Warm the cache.")]
    inbox.approve("outside")

    # Git alone could not merge two additions at the end of one file.
    team.b.approve(lesson("Watch the logs.", LORE), rewording("- Tag first.", "- Tag the release first.", LORE))
    team.meet()
    merged = "# Deploys\n\n- Never on a Friday.\n- Tag the release first.\n- Warm the cache.\n- Watch the logs.\n"
    assert team.a.read(LORE) == merged

    workspace = team.a.open()
    snapshot = workspace.snapshot()
    events = History(workspace).of_entry(snapshot, snapshot.document(LORE).entries[1]).events
    assert [event.headline for event in events] == ["Reworded", "Added"]


if __name__ == "__main__":
    use_the_layout(Team(Path(sys.argv[1])))
    print("Every step worked.")
