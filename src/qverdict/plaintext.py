"""Keep users' text from acting on a terminal."""


def printable(text: str) -> str:
    """Spell out whatever a terminal would act on or hide, as `\\x1b` for an escape."""
    if text.isprintable():
        return str(text)
    return "".join(c if c.isprintable() else " " if c in "\t\xa0" else ascii(c)[1:-1] for c in text)
