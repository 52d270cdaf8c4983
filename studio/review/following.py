from studio.history.renames import followed, moves_of, place_of

__all__ = ["followed", "moves_of", "place_of"]
