"""Two people make seeded random changes to the same documents. STUDIO_MERGE_ROUNDS sets how many times."""

import os
import random
from collections import Counter

import pytest

from studio.errors import StudioError
from studio.knowledge.applying import apply
from studio.knowledge.change import add_entry, edit_entry, move_entry, remove_entry
from studio.sync.choices import Chooser
from studio.sync.entry_merge import MergeSides, merge_entries

ROUNDS = int(os.environ.get("STUDIO_MERGE_ROUNDS", 15))


def texts(snapshot, paths):
    return Counter(entry.text for path in paths for entry in snapshot.document(path).readable().entries)


def changed(base, paths, entries, chance, who):
    side = base
    for number in range(chance.randint(1, 4)):
        entry = entries.pop() if entries and chance.random() < 0.7 else None
        document = side.document(entry.path if entry else chance.choice(paths))
        near = chance.choice(document.entries or [None])
        word = f"{who}{number}x{chance.random()}"
        try:
            if entry is None:
                text = f"## Lesson: {word}\n\n{word}" if near and near.kind == "section" else word
                change = add_entry(document, text, group=near.group if near else "", before=chance.choice([near, None]))
            else:
                entry = document.find(entry.locator)
                change = chance.choice(
                    [
                        edit_entry(document, entry, f"{entry.text} {word}"),
                        remove_entry(document, entry),
                        move_entry(document, entry, document, group=entry.group),
                    ]
                )
            after = side.with_files(apply([change], side))
        except StudioError:
            continue
        # A change that alters how the file splits would make the count of entries meaningless.
        side = after if after.document(document.path).split == document.split else side
    return side


@pytest.mark.parametrize("source", ["sample", "dark-tower"])
def test_changes_to_different_entries_never_need_a_choice_and_all_land(source, request):
    folder = (
        request.getfixturevalue("sample")
        if source == "sample"
        else request.getfixturevalue("real_repo")(source, "peak")
    )
    base = folder.open().at()
    documents = [base.document(info.path) for agent in base.agents for info in agent.documents if info.access == "open"]
    candidates = [document.path for document in documents if document.entries and document.split != "whole"]
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        paths = chance.sample(candidates, 2)
        entries = [e for path in paths for e in base.document(path).entries if e.twins == 1 and not e.literal]
        chance.shuffle(entries)
        sides, choose = MergeSides(base, *(changed(base, paths, entries, chance, who) for who in "AB")), Chooser({})
        files = {path: sides.changed_side(path).file(path) for path in paths} | merge_entries(sides, paths, (), choose)
        assert not choose.open, seed
        expected = texts(sides.mine, paths) + texts(sides.theirs, paths) - texts(base, paths)
        assert texts(base.with_files(files), paths) == expected, seed
