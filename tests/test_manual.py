import re
import runpy
from pathlib import Path

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]


def test_the_command_reference_is_what_the_parser_gives():
    script = runpy.run_path(str(PROJECT / "packaging/command_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "Run: python packaging/command_reference.py"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_is_linked():
    broken, reached = [], set()
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = (page.parent / file).resolve() if file else page
            reached.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert (broken, [page.name for page in PAGES[1:] if page.resolve() not in reached]) == ([], [])
