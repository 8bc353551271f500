"""Two functions: one that the solver can prove things about, and one that it has to search."""


def largest_gap(numbers: list[int], limit: int) -> int:
    if limit < 0:
        raise ValueError("the limit is negative")
    gap = 0
    for i in range(1, len(numbers)):
        step = abs(numbers[i] - numbers[i - 1])
        if step > limit:
            break
        if step > gap:
            gap = step
    if gap > limit:
        return -1
    return gap


def strength(password: str) -> str:
    if len(password) < 8 or password == "password":
        return "weak"
    try:
        int(password)
    except ValueError:
        if password.startswith("admin"):
            return "reserved"
        return "fine"
    return "only digits"
