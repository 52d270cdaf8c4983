"""Saves a picture of every screen, tab, dialog and menu, for a person to look through."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import pytest

parser = argparse.ArgumentParser(prog="python -m tests.tour", description=__doc__)
parser.add_argument("folder", type=Path, help="where the pictures go")
parser.add_argument("--theme", choices=("light", "dark"), default="light")
parser.add_argument("--size", default="1024x640", help="of the window, before scaling")
parser.add_argument("--scale", default="1", help="2 for 200%%")
parser.add_argument("--only", default="", help="the scenes whose names match, as for pytest -k")
asked = parser.parse_args()
asked.folder.mkdir(parents=True, exist_ok=True)

with tempfile.TemporaryDirectory() as scratch:
    # Qt's own offscreen display is smaller than the window, and would push menus out of place.
    display = Path(scratch, "display.json")
    display.write_text(json.dumps({"screens": [{"name": "tour", "width": 3840, "height": 2160}]}), "utf-8")
    os.environ |= {"QT_QPA_PLATFORM": f"offscreen:configfile={display}", "QT_SCALE_FACTOR": asked.scale}
    os.environ |= {"TOUR_FOLDER": str(asked.folder.resolve()), "TOUR_THEME": asked.theme, "TOUR_SIZE": asked.size}
    scenes = ["-o", "python_files=*_scenes.py", "-o", "python_functions=scene_*", "-k", asked.only]
    sys.exit(pytest.main([str(Path(__file__).parent), "-q", "--tb=short", *scenes]))
