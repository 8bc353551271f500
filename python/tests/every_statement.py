"""Control flow that is easy to get wrong. Each function takes a number from 0 to 5."""

import contextlib

EVENTS = []


class Noisy:
    def __init__(self, value):
        self.value = value

    def __bool__(self):
        EVENTS.append(self.value)
        return self.value > 2


def conditions(n):
    if Noisy(n) and not Noisy(n - 1) or 1 < n < 3:
        return "first"
    elif (half := n // 2) and Noisy(6 // (n - 4)):
        return half
    return sorted(locals())


def loops(n):
    for i in range(n):
        while i:
            i -= 1
            if i == 2:
                break
        else:
            continue
        break
    else:
        return "no break"
    return i


def jumps_through_finally(n):
    for i in range(3):
        try:
            try:
                if i == n:
                    continue
                if i + 3 == n:
                    break
                if n == 5:
                    return 1 // (i - 1)
            finally:
                EVENTS.append(i)
        except KeyError:
            pass
        else:
            EVENTS.append("else")
    return "end"


def handlers(n):
    try:
        if n == 0:
            raise KeyError(n)
        value = [1, 0][n - 1]
        assert 1 // value
    except (KeyError, ZeroDivisionError) as error:
        return type(error).__name__
    except IndexError:
        if n == 3:
            raise
    finally:
        EVENTS.append("finally")
    return "on"


def swallowed(n):
    while n:
        with contextlib.suppress(ZeroDivisionError):
            n -= 1
            if 1 // (n % 2):
                continue
    with contextlib.suppress(KeyError):
        return {}[n]
    return "swallowed"


def matching(n):
    match [n] * n:
        case []:
            return "none"
        case [one] | [one, _] if one > 1:
            return one
        case [_, _, *rest] if len(rest) < 3:
            return rest
    match n:
        case 1:
            return "one"
        case other:
            return other


def nested(n):
    def countdown(k):
        while k:
            yield 12 // (k - 4)
            k -= 1

    def factorial(k):
        return k * factorial(k - 1) if k else 1

    for item in countdown(n):
        EVENTS.append(item)
    return factorial(n), next(countdown(3))


FUNCTIONS = [conditions, loops, jumps_through_finally, handlers, swallowed, matching, nested]
