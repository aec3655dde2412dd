"""Primitives that take a URL apart, by `urllib.parse` and by the Public Suffix List."""

import functools
import urllib.parse
from typing import Any

from parametric_aug.domains.text.constants import HostPart, UrlPart
from parametric_aug.domains.text.pieces import text_primitive


def _split_url(text: str) -> urllib.parse.SplitResult:
    """Splits a URL, which may lack its scheme."""
    has_scheme = "://" in text.partition("?")[0]
    return urllib.parse.urlsplit(text.strip() if has_scheme else f"//{text.strip()}")


@text_primitive(work=12)
def url_part(text: str, part: UrlPart) -> str:
    """The host's name is in lower case. A parameter's value is decoded, and is empty if absent."""
    url = _split_url(text)
    if part.startswith("?"):
        return urllib.parse.parse_qs(url.query).get(part[1:], [""])[0]
    return str(getattr(url, part) or "")


@functools.cache
def _suffixes() -> Any:
    import publicsuffixlist  # Imported here, as it reads a long list.

    return publicsuffixlist.PublicSuffixList(accept_unknown=False, only_icann=True)


@text_primitive(work=20)
def host_part(text: str, part: HostPart) -> str:
    """In `news.bbc.co.uk`, these are `bbc.co.uk`, `bbc`, `co.uk` and `news`, by `HOST_PARTS`."""
    host = _split_url(text).hostname or ""
    if not (domain := _suffixes().privatesuffix(host)):
        raise ValueError(f"{host!r} is not under a public suffix")
    name, _, suffix = domain.partition(".")
    subdomain = host.removesuffix(domain).rstrip(".")
    return {"domain": domain, "name": name, "suffix": suffix, "subdomain": subdomain}[part]
