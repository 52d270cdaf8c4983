"""Bytes to text and back without loss, whatever encoding, line ends and look-alike characters a file has."""

import codecs
import math
import re
import unicodedata
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from studio.errors import StudioError

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Windows-1252 leaves five bytes undefined. Stored changes hold them as the characters with the same numbers.
_ESCAPED = {byte: 0xDC00 + byte for byte in b"\x81\x8d\x8f\x90\x9d"}
_UNESCAPED = {escape: byte for byte, escape in _ESCAPED.items()}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# UTF-8 with a stray byte, or another script's code page, in which whole words are high bytes.
_HARDLY_WESTERN = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\xbf]{2}|[\xa0-\xff]{4}")


@dataclass(frozen=True)
class Encoding:
    name: str
    codec: str
    bom: bytes = b""
    guessed: bool = False
    cr_only: bool = False  # Its line ends are LF in the text, so nothing else needs to know.

    def decode(self, data: bytes) -> str:
        if self is UNKNOWN:
            return data.decode(self.codec, "surrogateescape").translate(_UNESCAPED)
        text = data[len(self.bom) :].decode(self.codec)
        return text.replace("\r", "\n") if self.cr_only else text

    def encode(self, text: str) -> bytes:
        text = with_lf(text).replace("\n", "\r") if self.cr_only else text
        try:
            if self.codec == "cp1252":
                return text.translate(_ESCAPED).encode("cp1252", "surrogateescape")
            return self.bom + text.encode(self.codec)
        except UnicodeEncodeError as error:
            raise StudioError(
                f"The character {text[error.start]!r} cannot be stored in this file, which "
                f"{'seems to be' if self.guessed else 'is'} {self.name}. Reword the text, or save the file as UTF-8."
            ) from None

    def refuse_garbling(self, data: bytes, text: str) -> None:
        """Where the guess for `data` is probably wrong, new letters in `text` would be stored as other letters."""
        if self.codec == "cp1252" and not text.isascii() and (self is UNKNOWN or _HARDLY_WESTERN.search(data)):
            known = set(_NOT_ASCII.findall(self.decode(data)))
            if new := next((run for run in _NOT_ASCII.findall(text) if run not in known), None):
                raise StudioError(
                    f"“{new}” cannot be stored safely, because this file's encoding is unknown. Save it as UTF-8 first."
                )


UTF8 = Encoding("UTF-8", "utf_8")
# It only carries the bytes of a file that is not text, so that the file can be moved, restored or removed.
UNKNOWN = Encoding("an unknown encoding", "cp1252")
UNKNOWN_CAUSE = "it is not text in UTF-8, UTF-16, UTF-32 or Windows-1252"
_KNOWN = (
    Encoding("UTF-8 with BOM", "utf_8", codecs.BOM_UTF8),
    UTF8,
    Encoding("Windows-1252", "cp1252", guessed=True),
    Encoding("UTF-32 LE", "utf_32_le", codecs.BOM_UTF32_LE),
    Encoding("UTF-32 BE", "utf_32_be", codecs.BOM_UTF32_BE),
    Encoding("UTF-16 LE", "utf_16_le", codecs.BOM_UTF16_LE),
    Encoding("UTF-16 BE", "utf_16_be", codecs.BOM_UTF16_BE),
    Encoding("UTF-32 LE without BOM", "utf_32_le", guessed=True),
    Encoding("UTF-32 BE without BOM", "utf_32_be", guessed=True),
    Encoding("UTF-16 LE without BOM", "utf_16_le", guessed=True),
    Encoding("UTF-16 BE without BOM", "utf_16_be", guessed=True),
)
_WITH_CR = {each: replace(each, name=f"{each.name} with CR line ends", cr_only=True) for each in _KNOWN}
ENCODINGS = {encoding.name: encoding for encoding in (*_KNOWN, *_WITH_CR.values(), UNKNOWN)}


def encoding_of(data: bytes) -> Encoding:
    from charset_normalizer import from_bytes  # A hook that answers from its index decodes nothing.

    # Left to itself, the library takes UTF-8 with symbols for Windows-1252, and with hidden characters for UTF-16,
    # where no check would see them.
    wide = ["utf_32_le", "utf_32_be", "utf_16_le", "utf_16_be"] if data.count(0, 0, 200) > 3 else []
    allowed = ["utf_8", "utf_16", "utf_32", "cp1252", *wide]
    sample = 512 if wide else 4  # It only ranks the encodings that fit all of the bytes, and is slow to judge.
    matches = from_bytes(data, 1, sample, threshold=math.inf, cp_isolation=allowed, preemptive_behaviour=False)
    match = min(matches, key=lambda match: not wide and match.encoding != "utf_8", default=None)
    named = (each for each in _KNOWN if match and each.codec.startswith(match.encoding) and data.startswith(each.bom))
    return next(named, UNKNOWN)


def decode(data: bytes) -> tuple[str, Encoding]:
    """Never fails, and `encoding.encode(text)` gives the same bytes again. Use `read_text` to refuse UNKNOWN."""
    encoding = encoding_of(data)
    text = encoding.decode(data)
    if "\n" not in text and "\r" in text and encoding is not UNKNOWN:
        return text.replace("\r", "\n"), _WITH_CR[encoding]
    return text, encoding


def read_text(name: str, data: bytes) -> str:
    text, encoding = decode(data)
    if encoding is UNKNOWN:
        raise StudioError(f"{name} cannot be read: {UNKNOWN_CAUSE}. Save it as UTF-8.")
    return text


def encodable(text: str) -> str:
    """A JSON escape can spell half of a surrogate pair, which no encoding can write."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def caseless(text: str) -> str:
    """Without letter case, kinds of space, or the two spellings of an accent. Its lines stay."""
    return unicodedata.normalize("NFKC", text).casefold()


def folded(name: str) -> str:
    """For comparing names that people type."""
    return " ".join(caseless(name).split())


def pasting_slip(rest: str, subject: str = "it") -> str:
    """What a chat or a word processor left in JSON, TOML or YAML, given the text from where the fault lies."""
    if rest.startswith("```"):
        return "it is wrapped in a Markdown code fence"
    if rest.startswith(tuple("“”‘’")):
        return f'{subject} needs straight double quotes (")'
    if rest[:1].isspace() and not rest[0].isascii():
        return f"{subject} has a no-break space or the like (U+{ord(rest[0]):04X}) where a plain one belongs"
    return ""


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def usual_line_end(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def keep_line_ends(old: str, new: str, usual: str) -> str:
    """`new`, which has LF line ends, with each line that `old` also has ending as it does there."""
    if old.count("\r\n") == (old.count("\n") if usual == "\r\n" else 0):
        return new.replace("\n", usual)
    old_ends = ["\r\n" if line.endswith("\r") else "\n" for line in old.split("\n")[:-1]] + [usual]
    old_lines, new_lines = with_lf(old).split("\n"), new.split("\n")
    ends = [usual] * len(new_lines)
    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        if tag == "equal" or stop - start == new_stop - new_start:
            ends[new_start:new_stop] = old_ends[start:stop]
    ends[-1] = ""
    return "".join(line + end for line, end in zip(new_lines, ends, strict=True))
