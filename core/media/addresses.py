"""Stream addresses, and how they may be shown."""

import re


def is_address(text: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+://", text) is not None


def redacted(address: str) -> str:
    """Without user, password and query, or a secret that a camera takes in its path."""
    if not is_address(address):
        return address
    scheme, _, rest = address.partition("://")
    before, _, query = rest.partition("?")
    # An @ after the ? may end a password that holds a ?, or lie in the query. Hide both.
    if "@" in query:
        return f"{scheme}://{re.split('[:/@]', before)[0] if '/' in before else 'camera'}"
    place = before.rpartition("@")[2].partition("#")[0]
    return f"{scheme}://" + re.sub(r"(?i)(pass|pwd|token|key|secret|auth)\w*=.*", r"\1", place)
