"""Small pieces of the sentences that the course prints."""


def counted(count: int, noun: str) -> str:
    """As in "1 call" and "2 calls". Only for nouns whose plural adds an s."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
