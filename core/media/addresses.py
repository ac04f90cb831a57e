"""Stream addresses, and how they may be shown."""

import re


def is_address(text: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+://", text) is not None


def redacted(address: str) -> str:
    """Without user, password and query, or a secret that a camera takes in its path."""
    if not is_address(address):
        return address
    scheme, _, rest = address.partition("://")
    place = re.split(r"(?i)[?#]|(?:user|pass|pwd|token|key|secret|auth)\w*=", rest)[0]
    if "@" in rest[len(place) :]:  # it may end a password that holds a ?, or lie in a query
        return f"{scheme}://camera"
    return f"{scheme}://{place.rpartition('@')[2]}"
