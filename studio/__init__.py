"""Knowledge Studio. `studio.api` is the public Python interface; every other module is internal."""

__version__ = "0.1.0"
