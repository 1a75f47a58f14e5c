"""Files on a web server: their size and version, and their bytes from any offset."""

import os
from functools import cache
from importlib.metadata import version
from typing import BinaryIO, cast
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from recolink.errors import RecolinkError

_TIMEOUT = urllib3.Timeout(connect=15, read=60)
_KEPT_CONNECTIONS = 4  # As many as threads use at once.
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_FOLLOW_REDIRECTS = urllib3.Retry(total=None, connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False)


class BusyError(OSError):
    """The server may answer later. `seconds` is how long it asks us to wait."""

    def __init__(self, status: int, seconds: float) -> None:
        super().__init__(f"HTTP {status}")
        self.seconds = seconds


class NotFoundError(RecolinkError):
    """The server has no such file."""


def is_http(uri: str) -> bool:
    return uri.lower().startswith(("http://", "https://"))


def describe(url: str) -> tuple[int | None, str]:
    """A file's size, if the server knows it, and a string that changes when the file does."""
    response = _request(url, "bytes=0-0")
    response.close()
    return _size(response), _version(response)


def fetch(url: str, start: int, length: int | None = None) -> tuple[BinaryIO, str | None]:
    """The bytes from `start` on, and the file's version, which is None past its end."""
    response = _request(url, f"bytes={start}-{'' if length is None else start + length - 1}")
    if response.status != 206:  # The server has no ranges, or the body is an error page.
        while (response.status == 416 or start) and (passed := response.read(min(start or 1 << 20, 1 << 20))):
            start = max(0, start - len(passed))
    return cast(BinaryIO, response), None if response.status == 416 else _version(response)


def _request(url: str, byte_range: str) -> urllib3.BaseHTTPResponse:
    parts = urlsplit(url)
    pool = _pool(None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme))
    headers = {"Range": byte_range, "Accept-Encoding": "identity", "User-Agent": _user_agent()}
    response = pool.request("GET", url, headers=headers, preload_content=False, decode_content=False)
    if response.status in (200, 206, 416):
        return response
    response.close()
    if response.status in _PASSING_STATUSES:
        asked = response.headers.get("Retry-After", "")
        raise BusyError(response.status, int(asked) if asked.isdecimal() else 0)
    raise (NotFoundError if response.status in (404, 410) else RecolinkError)(
        f"{url}: HTTP {response.status} {response.reason}"
    )


def _size(response: urllib3.BaseHTTPResponse) -> int | None:
    size = response.headers.get("Content-Length" if response.status == 200 else "Content-Range", "").rpartition("/")[2]
    return int(size) if size.isdecimal() else None


def _version(response: urllib3.BaseHTTPResponse) -> str:
    return f"{_size(response)} {response.headers.get('ETag') or response.headers.get('Last-Modified')}"


@cache
def _user_agent() -> str:
    """Wikimedia asks its readers for a version and a contact."""
    return f"recolink/{version('recolink')} (entity linker; {os.environ.get('RECOLINK_CONTACT', 'no contact given')})"


@cache
def _pool(proxy: str | None) -> urllib3.PoolManager:
    if proxy:
        return urllib3.ProxyManager(proxy, maxsize=_KEPT_CONNECTIONS, timeout=_TIMEOUT, retries=_FOLLOW_REDIRECTS)
    return urllib3.PoolManager(maxsize=_KEPT_CONNECTIONS, timeout=_TIMEOUT, retries=_FOLLOW_REDIRECTS)
