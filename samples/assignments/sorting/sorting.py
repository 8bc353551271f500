def sort(numbers: list[int]) -> list[int]:
    """A new list with the numbers in rising order. Do not use sorted, list.sort or heapq."""
    return []
