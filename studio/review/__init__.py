"""The inbox, and the one path by which knowledge is written."""

from studio.review.inbox import Inbox, Pending
from studio.review.preview import ChangeView, Review
from studio.review.writing import Receipt

__all__ = ["ChangeView", "Inbox", "Pending", "Receipt", "Review"]
