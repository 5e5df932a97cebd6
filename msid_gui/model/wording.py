"""Numbers in words."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def signed(number: float) -> str:
    return f"{number:+,.1f}".replace("-", "−")
