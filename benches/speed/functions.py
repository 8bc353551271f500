"""Thirty functions of the kinds that exercises use, for measuring `fill` on code that it was not tuned on."""


def triangle(a: int, b: int, c: int) -> int:
    if a <= 0 or b <= 0 or c <= 0:
        return 0
    if a + b <= c or a + c <= b or b + c <= a:
        return 0
    if a == b and b == c:
        return 3
    if a == b or b == c or a == c:
        return 2
    return 1


def days_in_month(year: int, month: int) -> int:
    if month in (4, 6, 9, 11):
        return 30
    if month == 2:
        if year % 400 == 0:
            return 29
        if year % 4 == 0 and year % 100 != 0:
            return 29
        return 28
    return 31


def roman(text: str) -> int:
    values, total, last = {"I": 1, "V": 5, "X": 10, "L": 50}, 0, 0
    for letter in reversed(text):
        if letter not in values:
            return -1
        if values[letter] < last:
            total -= values[letter]
        else:
            total += values[letter]
        last = values[letter]
    return total


def balanced(text: str) -> bool:
    stack = []
    for letter in text:
        if letter in "([":
            stack.append(letter)
        elif letter in ")]":
            if not stack:
                return False
            if "([".index(stack.pop()) != ")]".index(letter):
                return False
    return not stack


def email(text: str) -> str:
    if text.count("@") != 1:
        return "no at"
    user, host = text.split("@")
    if not user:
        return "no user"
    if host.endswith(".org"):
        return "charity"
    if "." not in host:
        return "local"
    return "fine"


def version(text: str) -> int:
    parts = text.split(".")
    if len(parts) != 3:
        return -1
    if not all(part.isdigit() for part in parts):
        return -2
    if parts[0] == "0":
        return 0
    return 1


def bmi(weight: float, height: float) -> str:
    if height <= 0:
        return "invalid"
    index = weight / height / height
    if index < 18.5:
        return "under"
    if index < 25:
        return "normal"
    if index < 30:
        return "over"
    return "obese"


def roots(a: float, b: float, c: float) -> int:
    if a == 0:
        if b == 0:
            return 0
        return 1
    if b * b - 4 * a * c < 0:
        return 0
    if b * b - 4 * a * c == 0:
        return 1
    return 2


def shipping(order: dict[str, int]) -> int:
    if "weight" not in order:
        return -1
    if order["weight"] > 500:
        return 20
    if order.get("express") == 1:
        return 15
    return 5


def run_length(text: str) -> str:
    out, count = "", 1
    for i in range(1, len(text)):
        if text[i] == text[i - 1]:
            count += 1
        else:
            if count > 3:
                out += str(count)
            count = 1
    return out


def search(items: list[int], key: int) -> int:
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == key:
            return middle
        if items[middle] < key:
            low = middle + 1
        else:
            high = middle - 1
    return -1


def overlap(a: tuple[int, int], b: tuple[int, int]) -> str:
    if a[0] > a[1] or b[0] > b[1]:
        return "invalid"
    if a == b:
        return "same"
    if a[1] == b[0]:
        return "touch"
    if a[1] < b[0] or b[1] < a[0]:
        return "apart"
    return "cross"


def command(words: list[str]) -> str:
    if not words:
        return "empty"
    if words[0] == "get":
        if len(words) == 2:
            return "one"
        return "usage"
    if words[0] == "set" and "--force" in words:
        return "forced"
    return "unknown"


def luhn(digits: list[int]) -> bool:
    if len(digits) != 8:
        return False
    total = 0
    for i in range(8):
        digit = digits[i] * (2 - i % 2)
        if digit > 9:
            digit -= 9
        total += digit
    if total == 40:
        return True
    return False


def fizz(n: int) -> str:
    if n % 15 == 0:
        return "fizzbuzz"
    if n % 5 == 0:
        return "buzz"
    if n == 7919:
        return "prime"
    return str(n)


def tax(income: int, children: int) -> int:
    taxable = income - 1200 * children
    if taxable == 48213:
        return 1
    if taxable > 150000:
        return taxable // 2
    if taxable > 12000 and children > 2:
        return taxable // 10
    return 0


def palindrome(text: str) -> str:
    if len(text) < 4:
        return "short"
    if text == text[::-1]:
        if text[0] != text[1]:
            return "varied"
        return "plain"
    return "no"


def clock(text: str) -> int:
    if len(text) != 5 or text[2] != ":":
        return -1
    if not (text[:2] + text[3:]).isdecimal():
        return -2
    if int(text[:2]) > 23:
        return -3
    return int(text[:2]) * 60 + int(text[3:])


def grade(score: float | None) -> str:
    if score is None:
        return "absent"
    if score >= 89.5:
        return "A"
    if 59.5 <= score < 60:
        return "borderline"
    return "other"


def winner(board: list[list[str]]) -> str:
    for row in board:
        if len(row) == 3 and row[0] == row[1] == row[2]:
            if row[0] == "X":
                return "X"
    return ""


def majority(votes: list[str]) -> str:
    for vote in votes:
        if votes.count(vote) * 2 > len(votes) > 4:
            return vote
    return ""


def identifier(text: str) -> str:
    if text.startswith("__") and text.endswith("__") and len(text) > 4:
        return "special"
    if text.isupper():
        return "constant"
    if text[:1].isdigit():
        return "invalid"
    return "plain"


def peaks(heights: list[int]) -> int:
    count = 0
    for i in range(1, len(heights) - 1):
        if heights[i - 1] < heights[i] > heights[i + 1]:
            count += 1
    if count >= 3:
        return -1
    return count


def colour(text: str) -> str:
    if not text.startswith("#"):
        return "name"
    if len(text) not in (4, 7):
        return "length"
    for letter in text[1:]:
        if letter not in "0123456789abcdef":
            return "digit"
    return "hex"


def collatz(n: int) -> int:
    steps = 0
    while n > 1 and steps < 200:
        if n % 2 == 0:
            n //= 2
        else:
            n = 3 * n + 1
        steps += 1
    if steps == 111:
        return -1
    return steps


def stock(levels: dict[str, int], item: str, wanted: int) -> str:
    if item not in levels:
        return "unknown"
    if levels[item] == wanted:
        return "exact"
    if levels[item] < wanted:
        return "short"
    return "plenty"


def status(code: int, retry: bool) -> str:
    match code:
        case 200 | 204:
            return "ok"
        case 404:
            return "missing"
        case 503 if retry:
            return "again"
    return "error"


def circle(x: float, y: float) -> str:
    distance = (x - 3) * (x - 3) + (y + 4) * (y + 4)
    if distance == 0:
        return "centre"
    if distance < 1:
        return "inside"
    return "outside"


def setting(line: str) -> str:
    if line.strip().startswith(";"):
        return "comment"
    key, equals, value = line.partition("=")
    if not equals:
        return "flag"
    if key.strip() == "port":
        if value.strip().isdecimal() and int(value) > 1023:
            return "user port"
    return "other"


def pair_sum(items: list[int], target: int) -> bool:
    seen = set()
    for item in items:
        if target - item in seen and target > 1000:
            return True
        seen.add(item)
    return False
