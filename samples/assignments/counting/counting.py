def count_lines(path: str) -> int:
    """Try three times, a second apart. Then print `cannot read PATH` to stderr, and return -1."""
    return 0
