"""What the table knows of its lessons besides their text. Each module here ends with `FACET = Name()`."""

import importlib
import pkgutil

from studio.ui.curate.state import Facet


def all_facets() -> list[Facet]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return sorted((module.FACET for module in modules), key=lambda facet: facet.order)
