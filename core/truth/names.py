"""How a name in a table or a folder is matched to an input."""

import unicodedata
from pathlib import PureWindowsPath

from tectum.media.formats import PICTURES, VIDEOS


def name_key(name: str) -> str:
    """A name without folder, media suffix or case; a spreadsheet also drops leading zeros."""
    file = PureWindowsPath(unicodedata.normalize("NFC", name))
    stem = file.stem if file.suffix.lower() in PICTURES | VIDEOS | {".txt"} else file.name
    return (stem.lstrip("0") or "0" if stem.isdecimal() else stem).casefold()
