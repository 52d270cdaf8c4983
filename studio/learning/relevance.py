"""Moved to studio.text.ranking."""

from studio.text.ranking import FEW as FEW
from studio.text.ranking import WordIndex as WordIndex
from studio.text.ranking import most_relevant as most_relevant
from studio.text.ranking import relevance as relevance
