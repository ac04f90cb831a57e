"""Stream addresses, and how they may be shown."""

import os
import re

from tectum.errors import UsageError

_SCHEME = "(?:https?|rtsps?|rtmps?|rtp|udp|tcp)"
#: A stream's scheme, though mistyped: after a space or a quote, or with other slashes.
_NEARLY_ADDRESS = re.compile(rf"""(?i)[\s"']*{_SCHEME}(?::|//)""")
#: What is left of an address without its scheme or its colon, as in admin:secret@10.0.0.7/live.
_LOGIN = re.compile(rf"(?i)\s*(?:{_SCHEME}/)?[^\s/\\:@]{{2,}}:[^\s\\]+@[\w.\[\]:-]+")


def is_address(text: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+://", text) is not None


def resembles_address(text: str) -> bool:
    return bool(re.search(r"\w://", text) or _NEARLY_ADDRESS.match(text) or _LOGIN.match(text))


def refuse_address(text: str, what: str) -> None:
    """What is taken for a name or a path is shown and stored whole, with any password in it."""
    if resembles_address(text) and not os.path.lexists(text):
        raise UsageError(
            f"{what} looks like a mistyped or misplaced address. Give a stream as an input, with "
            "nothing before its rtsp:// or http://."
        )


def redacted(address: str) -> str:
    """Without user, password and query, or a secret that a camera takes in its path."""
    if not is_address(address):
        return address
    scheme, _, rest = address.partition("://")
    place = re.split(r"(?i)[?#]|(?:user|pass|pwd|token|key|secret|auth)\w*=", rest)[0]
    if "@" in rest[len(place) :]:  # it may end a password that holds a ?, or lie in a query
        return f"{scheme}://camera"
    return f"{scheme}://{place.rpartition('@')[2]}"
