"""Bytes to text and back without loss, whatever encoding, line ends and look-alike characters a file has."""

import codecs
import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from studio.errors import StudioError

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Windows-1252 leaves five bytes undefined. Reading those as themselves makes every file decodable, and exactly so.
_WINDOWS_TABLE = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_WINDOWS_MAP = codecs.charmap_build(_WINDOWS_TABLE)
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
        if self.codec == "cp1252":
            text = codecs.charmap_decode(data, "strict", _WINDOWS_TABLE)[0]
        else:
            text = data[len(self.bom) :].decode(self.codec)
        return text.replace("\r", "\n") if self.cr_only else text

    def encode(self, text: str) -> bytes:
        text = with_lf(text).replace("\n", "\r") if self.cr_only else text
        try:
            if self.codec == "cp1252":
                return codecs.charmap_encode(text, "strict", _WINDOWS_MAP)[0]
            return self.bom + text.encode(self.codec)
        except UnicodeEncodeError as error:
            raise StudioError(
                f"The character {text[error.start]!r} cannot be stored in this file, which "
                f"{'seems to be' if self.guessed else 'is'} {self.name}. Reword the text, or save the file as UTF-8."
            ) from None

    def refuse_garbling(self, data: bytes, text: str) -> None:
        """Where the guess for `data` is probably wrong, new letters in `text` would be stored as other letters."""
        if self.codec == "cp1252" and not text.isascii() and _HARDLY_WESTERN.search(data):
            known = set(_NOT_ASCII.findall(self.decode(data)))
            if new := next((run for run in _NOT_ASCII.findall(text) if run not in known), None):
                raise StudioError(
                    f"“{new}” cannot be stored safely, because this file's encoding is unknown. Save it as UTF-8 first."
                )


UTF8 = Encoding("UTF-8", "utf-8")
_WINDOWS = Encoding("Windows-1252", "cp1252", guessed=True)
_MARKED = (
    Encoding("UTF-8 with BOM", "utf-8", codecs.BOM_UTF8),
    Encoding("UTF-32 LE", "utf-32-le", codecs.BOM_UTF32_LE),
    Encoding("UTF-32 BE", "utf-32-be", codecs.BOM_UTF32_BE),
    Encoding("UTF-16 LE", "utf-16-le", codecs.BOM_UTF16_LE),
    Encoding("UTF-16 BE", "utf-16-be", codecs.BOM_UTF16_BE),
)
_BARE_LE = Encoding("UTF-16 LE without BOM", "utf-16-le", guessed=True)
_BARE_BE = Encoding("UTF-16 BE without BOM", "utf-16-be", guessed=True)
_WITH_CR = {
    encoding: replace(encoding, name=f"{encoding.name} with CR line ends", cr_only=True)
    for encoding in (UTF8, _WINDOWS, *_MARKED, _BARE_LE, _BARE_BE)
}
ENCODINGS = {encoding.name: encoding for encoding in (*_WITH_CR, *_WITH_CR.values())}


def decode(data: bytes) -> tuple[str, Encoding]:
    """Never fails, and `encoding.encode(text)` gives the same bytes again."""
    text, encoding = _characters(data)
    if "\n" not in text and "\r" in text:
        return text.replace("\r", "\n"), _WITH_CR[encoding]
    return text, encoding


def _characters(data: bytes) -> tuple[str, Encoding]:
    candidates = [encoding for encoding in _MARKED if data.startswith(encoding.bom)]
    head = data[:200]
    if not candidates and len(head) >= 8:
        candidates = [bare for bare, at in ((_BARE_LE, 1), (_BARE_BE, 0)) if head[at::2].count(0) > 0.4 * len(head)]
    for encoding in (*candidates, UTF8):
        try:
            return encoding.decode(data), encoding
        except UnicodeDecodeError:
            continue
    return _WINDOWS.decode(data), _WINDOWS


def encodable(text: str) -> str:
    """A JSON escape can spell half of a surrogate pair, which no encoding can write."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def caseless(text: str) -> str:
    """Without letter case, kinds of space, or the two spellings of an accent. Its lines stay."""
    import unicodedata

    return unicodedata.normalize("NFKC", text).casefold()


def folded(name: str) -> str:
    """For comparing names that people type."""
    return " ".join(caseless(name).split())


def pasting_slip(rest: str) -> str:
    """What a chat or a word processor left in JSON or TOML, given the text from where its parser stopped."""
    if rest.startswith("```"):
        return "it is wrapped in a Markdown code fence"
    if rest.startswith(tuple("“”‘’")):
        return 'it needs straight double quotes (")'
    if rest[:1].isspace() and not rest[0].isascii():
        return f"a no-break or other special space (U+{ord(rest[0]):04X}) stands where a plain one belongs"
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
