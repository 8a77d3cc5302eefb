"""Bytes ⇄ text, without loss: whatever is decoded encodes back to the same bytes."""

import codecs
import re
from dataclasses import dataclass

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROLS = bytes([*range(8), *range(14, 27), *range(28, 32)])
UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str = "utf-8"
    bom: bytes = b""

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self.name == "utf-8" else "surrogatepass"

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.name, self._errors)

    def decode(self, data: bytes) -> str:
        return data[len(self.bom) :].decode(self.name, self._errors)


UTF8 = Encoding()


def decode(data: bytes) -> tuple[str, Encoding]:
    """Invalid bytes become lone surrogates, which `Encoding.encode` turns back."""
    encoding = _guess(data)
    try:
        return encoding.decode(data), encoding
    except UnicodeError:
        return UTF8.decode(data), UTF8


def looks_binary(data: bytes) -> bool:
    """A stray NUL or ESC is still text; a file with many control bytes is not."""
    sample = data[:4096]
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls > 4 and controls > len(sample) / 16


def readable(text: str) -> str:
    """`text` with each undecodable byte shown as U+FFFD."""
    return text if text.isascii() else UNDECODED.sub("\ufffd", text)


def _guess(data: bytes) -> Encoding:
    for bom, name in _MARKS:
        if data.startswith(bom):
            return Encoding(name, bom)
    sample = data[:512]
    if b"\0" in sample and len(data) % 2 == 0:
        even, odd = sample[::2].count(0), sample[1::2].count(0)
        if max(even, odd) > max(len(sample) / 12, 2) and min(even, odd) <= max(even, odd) / 8:
            return Encoding("utf-16-be" if even > odd else "utf-16-le")
    return UTF8
