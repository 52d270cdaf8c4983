"""Moved to studio.text.encoding."""

from studio.text.encoding import ENCODINGS as ENCODINGS
from studio.text.encoding import UTF8 as UTF8
from studio.text.encoding import Encoding as Encoding
from studio.text.encoding import caseless as caseless
from studio.text.encoding import decode as decode
from studio.text.encoding import encodable as encodable
from studio.text.encoding import folded as folded
from studio.text.encoding import keep_line_ends as keep_line_ends
from studio.text.encoding import pasting_slip as pasting_slip
from studio.text.encoding import usual_line_end as usual_line_end
from studio.text.encoding import with_lf as with_lf
