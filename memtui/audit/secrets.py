"""Find and mask secrets in text. Nothing is ever verified online."""

import re

MASK = "••••••••"
_PASSWORD = re.compile(r"(?i)(?:password|密码)\s*[:：=]\s*(\S+)")


def mask(text: str) -> str:
    return _PASSWORD.sub(lambda found: found[0].replace(found[1], MASK), text)
