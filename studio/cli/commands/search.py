"""Find the entries that hold every word, best first."""

import argparse

from studio.cli.output import Output, entry_row
from studio.errors import StudioError
from studio.knowledge.search import excerpt, search, shelve, terms
from studio.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help='words or parts of words; "quotes" keep them together')
    parser.add_argument("--agent", metavar="NAME", help="only this agent's entries")


def run(args: argparse.Namespace) -> Output:
    query = " ".join(args.text)
    if not terms(query):
        raise StudioError("Give at least one word to search for.")
    snapshot = Workspace(args.workspace).snapshot()
    shelves, warnings = [], []
    for agent in [snapshot.agent(args.agent)] if args.agent else snapshot.agents:
        for document in (snapshot.document(info.path) for info in agent.documents if info.access != "log"):
            warnings.append(document.complaint)
            shelves.append(shelve((agent, document.entries), ((e.title, e.text) for e in document.entries)))
    found = [(hit.shelf.source[0], hit.shelf.source[1][hit.position]) for hit in search(shelves, query)]
    lines = (f"{e.path}:{e.line}: {e.title[:100]}\n    {excerpt(e.text, query)}" for _, e in found)
    text = "" if args.json else "\n".join(lines) or "No entry matches."
    return Output([entry_row(*each) for each in found], text, list(filter(None, warnings)))
