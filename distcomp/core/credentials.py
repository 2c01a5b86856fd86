"""Keep passwords and signatures in addresses out of all that is stored or shown."""

import re
from collections import deque
from typing import Any

HIDDEN = "***"
# What messages have lately quoted of users' text, in which an address is only more text.
QUOTATIONS: deque[str] = deque(maxlen=100)
_ADDRESS = re.compile(r"\b[a-z][a-z0-9+]*://[^\s\"<>]+", re.IGNORECASE)
# An S3 secret may hold a slash, so user:secret@ is looked for past the first one too.
_USER = re.compile(r"(?<=://)([^/?#]*|[^/:]+:(?!\d+/)[^?#@]*)@")
_SECRET_PARAMETER = re.compile(
    r"([?&;][\w.-]*(?:sig|signature|token|key|keyid|credential|secret|pass|password|pwd|auth)=)"
    r"[^&#]*",
    re.IGNORECASE,
)


def redacted(content: Any) -> Any:
    """Text, or anything that JSON can hold, without the credentials of its addresses."""
    if isinstance(content, str):
        if "://" not in content:
            return content
        quotations = "|".join(map(re.escape, set(QUOTATIONS))) or "$"
        parts = re.split(f"({quotations})", content)
        return "".join(p if n % 2 else without_credentials(p) for n, p in enumerate(parts))
    if isinstance(content, dict):
        return {redacted(key): redacted(value) for key, value in content.items()}
    return list(map(redacted, content)) if isinstance(content, list) else content


def without_credentials(text: str) -> str:
    return _ADDRESS.sub(_hide, text)


def _hide(address: re.Match[str]) -> str:
    return _SECRET_PARAMETER.sub(rf"\1{HIDDEN}", _USER.sub(f"{HIDDEN}@", address[0], count=1))
