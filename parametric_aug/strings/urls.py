"""Says which parts of a URL, and of a host's name, are worth a try on some texts."""

import re
from collections import Counter
from collections.abc import Sequence

URL_PARTS = ("hostname", "path", "query", "scheme", "port", "fragment")
HOST_PARTS = ("domain", "name", "suffix", "subdomain")

_URL = re.compile(r"\s*(?:[A-Za-z][\w+.-]*://|[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}[:/?#])\S*\s*")
_HOST = re.compile(r"\s*[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\s*")
_PARAMETER = re.compile(r"[?&]([\w.-]+)=")

_MOST_PARAMETERS = 6


def url_parts_in(texts: Sequence[str]) -> list[str]:
    """Returns `URL_PARTS` and the commonest parameters, or nothing if no text is a URL.

    >>> url_parts_in(["https://example.org/find?q=ada"])[-2:], url_parts_in(["Ada"])
    (['fragment', '?q'], [])
    """
    if not (urls := list(filter(_URL.fullmatch, texts))):
        return []
    names = Counter(name for url in urls for name in dict.fromkeys(_PARAMETER.findall(url)))
    return [*URL_PARTS, *(f"?{name}" for name, _ in names.most_common(_MOST_PARAMETERS))]


def host_parts_in(texts: Sequence[str]) -> list[str]:
    """Returns `HOST_PARTS`, or nothing if no text is a URL or may be a host's name."""
    has_host = any(_URL.fullmatch(text) or _HOST.fullmatch(text) for text in texts)
    return list(HOST_PARTS) if has_host else []
