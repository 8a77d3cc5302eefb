"""The one estimate of what text costs a model."""

TOKEN_RULE = "four ASCII characters, or one of any other script, count as a token"


def estimate_tokens(text: str) -> int:
    """Joining two texts never costs more than the two apart, so a budget can be spent in parts."""
    narrow = len(text.encode("ascii", "ignore"))
    return -(-narrow // 4) + len(text) - narrow
