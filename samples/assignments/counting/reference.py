import sys
import time


def count_lines(path: str) -> int:
    for _ in range(3):
        try:
            with open(path) as file:
                return sum(1 for _ in file)
        except OSError:
            time.sleep(1)
    print("cannot read", path, file=sys.stderr)
    return -1
