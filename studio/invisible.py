"""Moved to studio.text.invisible."""

from studio.text.invisible import INVISIBLE as INVISIBLE
from studio.text.invisible import reveal as reveal
from studio.text.invisible import visible_name as visible_name
