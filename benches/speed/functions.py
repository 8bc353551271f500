"""Model-written course exercises, on which the search is measured."""


def is_valid_ipv4(address: str) -> bool:
    parts = address.split(".")
    if len(parts) != 4:
        return False
    for part in parts:
        if not (part.isascii() and part.isdigit()) or len(part) > 3:
            return False
        if len(part) > 1 and part[0] == "0":
            return False
        if int(part) > 255:
            return False
    return True


def password_strength(password: str) -> str:
    if len(password) < 8:
        return "too short"
    kinds = set()
    for char in password:
        if char.islower():
            kinds.add("lower")
        elif char.isupper():
            kinds.add("upper")
        elif char.isdigit():
            kinds.add("digit")
        else:
            kinds.add("symbol")
    if len(kinds) == 4 and len(password) >= 12:
        return "strong"
    if len(kinds) >= 3:
        return "medium"
    return "weak"


def minutes_since_midnight(clock: str) -> int | None:
    if len(clock) != 8 or clock[2] != ":" or clock[5] != " ":
        return None
    if not (clock[:2] + clock[3:5]).isdecimal():
        return None
    hour, minute = int(clock[:2]), int(clock[3:5])
    if not 1 <= hour <= 12 or minute > 59:
        return None
    if clock[6:] == "AM":
        return hour % 12 * 60 + minute
    if clock[6:] == "PM":
        return (hour % 12 + 12) * 60 + minute
    return None


def brackets_balanced(text: str) -> bool:
    openers = {")": "(", "]": "[", "}": "{"}
    stack = []
    for char in text:
        if char in "([{":
            stack.append(char)
        elif char in openers:
            if not stack:
                return False
            if stack.pop() != openers[char]:
                return False
    return not stack


def roman_to_int(numeral: str) -> int | None:
    values = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
    if not numeral:
        return None
    total = 0
    previous = 0
    for char in reversed(numeral):
        if char not in values:
            return None
        value = values[char]
        if value < previous:
            if previous > 10 * value:
                return None
            total -= value
        else:
            total += value
        previous = value
    return total


def check_isbn10(code: str) -> str:
    chars = code.replace("-", "")
    if len(chars) != 10:
        return "wrong length"
    total = 0
    for index, char in enumerate(chars):
        if char in "0123456789":
            total += (10 - index) * int(char)
        elif char == "X" and index == 9:
            total += 10
        else:
            return "bad character"
    if total % 11 == 0:
        return "valid"
    return "bad checksum"


def pluralize(noun: str, count: int) -> str:
    irregular = {"child": "children", "mouse": "mice", "person": "people"}
    if count == 1 or not noun:
        return noun
    if noun in irregular:
        return irregular[noun]
    if noun.endswith(("s", "x", "ch", "sh")):
        return noun + "es"
    if len(noun) > 1 and noun[-1] == "y" and noun[-2] not in "aeiou":
        return noun[:-1] + "ies"
    if noun.endswith("fe"):
        return noun[:-2] + "ves"
    return noun + "s"


def split_csv_line(line: str) -> list[str] | None:
    fields = []
    current = ""
    quoted = False
    for char in line:
        if char == '"':
            quoted = not quoted
        elif char == "," and not quoted:
            fields.append(current)
            current = ""
        else:
            current += char
    if quoted:
        return None
    return fields + [current]


def tic_tac_toe_result(board: str) -> str:
    if len(board) != 9 or not set(board) <= set("XO."):
        return "malformed"
    if board.count("X") - board.count("O") not in (0, 1):
        return "impossible"
    for a, b, c in [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]:
        if board[a] != "." and board[a] == board[b] == board[c]:
            return board[a] + " wins"
    if "." in board:
        return "in progress"
    return "draw"


def parse_hex_colour(text: str) -> tuple[int, int, int] | None:
    if not text.startswith("#"):
        return None
    digits = text[1:].lower()
    for char in digits:
        if char not in "0123456789abcdef":
            return None
    if len(digits) == 3:
        digits = digits[0] * 2 + digits[1] * 2 + digits[2] * 2
    elif len(digits) != 6:
        return None
    return int(digits[:2], 16), int(digits[2:4], 16), int(digits[4:], 16)


def blackjack_total(cards: list[str]) -> int | None:
    total = 0
    aces = 0
    for card in cards:
        if card == "A":
            total += 11
            aces += 1
        elif card in ("10", "J", "Q", "K"):
            total += 10
        elif len(card) == 1 and "2" <= card <= "9":
            total += int(card)
        else:
            return None
    while total > 21 and aces > 0:
        total -= 10
        aces -= 1
    return total


def score_dice(dice: list[int]) -> int | None:
    if len(dice) != 5 or min(dice) < 1 or max(dice) > 6:
        return None
    counts = sorted(map(dice.count, set(dice)))
    if counts == [5]:
        return 50
    if counts == [2, 3]:
        return 25
    if len(counts) == 5 and max(dice) - min(dice) == 4:
        return 40
    if counts[-1] >= 3:
        return sum(dice)
    return 0


def merge_intervals(intervals: list[tuple[int, int]]) -> list[tuple[int, int]] | None:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(intervals):
        if start > end:
            return None
        if not merged or start > merged[-1][1]:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
    return merged


def binary_search(items: list[int], target: int) -> int | None:
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return None


def election_winner(votes: dict[str, int]) -> str:
    if not votes:
        return "no candidates"
    ranking = sorted(votes.values(), reverse=True)
    if ranking[-1] < 0:
        return "invalid count"
    if len(ranking) > 1 and ranking[0] == ranking[1]:
        return "tie"
    if 2 * ranking[0] > sum(ranking):
        return max(votes, key=votes.__getitem__)
    return "runoff"


def is_magic_square(grid: list[list[int]]) -> bool:
    size = len(grid)
    if size < 2 or set(map(len, grid)) != {size}:
        return False
    target = sum(grid[0])
    diagonal = 0
    antidiagonal = 0
    for index, column in enumerate(zip(*grid, strict=False)):
        if sum(grid[index]) != target:
            return False
        if sum(column) != target:
            return False
        diagonal += grid[index][index]
        antidiagonal += grid[index][size - 1 - index]
    return diagonal == target and antidiagonal == target


def run_door(events: list[str]) -> str:
    state = "closed"
    for event in events:
        if state == "closed" and event == "open":
            state = "open"
        elif state == "open" and event == "close":
            state = "closed"
        elif state == "closed" and event == "lock":
            state = "locked"
        elif state == "locked" and event == "unlock":
            state = "closed"
        elif state == "locked" and event == "open":
            return "alarm"
    return state


def order_total(basket: dict[str, int], prices: dict[str, int], coupon: str | None) -> int | None:
    total = 0
    for item, quantity in basket.items():
        if item not in prices or quantity <= 0:
            return None
        if quantity >= 3:
            quantity -= quantity // 3
        total += quantity * prices[item]
    if coupon == "SAVE10" and total >= 2000:
        total -= total // 10
    if 0 < total < 5000:
        total += 495
    return total


def bowling_score(rolls: list[int]) -> int | None:
    if not rolls or min(rolls) < 0 or max(rolls) > 10:
        return None
    total = 0
    index = 0
    for _ in range(10):
        if index + 1 >= len(rolls):
            return None
        pins = rolls[index] + rolls[index + 1]
        if rolls[index] == 10:
            total += sum(rolls[index : index + 3])
            index += 1
            continue
        if pins > 10:
            return None
        if pins == 10:
            pins = sum(rolls[index : index + 3])
        total += pins
        index += 2
    return total


def longest_rising_run(readings: list[float]) -> list[float]:
    best: list[float] = []
    current: list[float] = []
    for reading in readings:
        if current and reading > current[-1]:
            current.append(reading)
        else:
            current = [reading]
        if len(current) > len(best):
            best = current
    return best


def next_date(year: int, month: int, day: int) -> tuple[int, int, int] | None:
    if year < 1 or not 1 <= month <= 12:
        return None
    length = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1]
    if month == 2 and year % 4 == 0 and (year % 100 != 0 or year % 400 == 0):
        length = 29
    if not 1 <= day <= length:
        return None
    if day < length:
        return year, month, day + 1
    if month == 12:
        return year + 1, 1, 1
    return year, month + 1, 1


def classify_triangle(a: int, b: int, c: int) -> str:
    short, middle, long = sorted((a, b, c))
    if short <= 0 or short + middle <= long:
        return "not a triangle"
    if short == long:
        return "equilateral"
    if short == middle or middle == long:
        return "isosceles"
    if short * short + middle * middle == long * long:
        return "right"
    return "scalene"


def tennis_call(server: int, receiver: int) -> str:
    names = ["love", "fifteen", "thirty", "forty"]
    if server < 0 or receiver < 0:
        return "invalid"
    if max(server, receiver) >= 4 and abs(server - receiver) >= 2:
        return "game"
    if server == receiver:
        if server >= 3:
            return "deuce"
        return names[server] + " all"
    if min(server, receiver) >= 3:
        if server > receiver:
            return "advantage in"
        return "advantage out"
    return names[server] + " " + names[receiver]


def bmi_category(weight_kg: float, height_m: float) -> str:
    if not (2 <= weight_kg <= 500 and 0.5 <= height_m <= 2.8):
        return "invalid"
    bmi = weight_kg / (height_m * height_m)
    if bmi < 18.5:
        return "underweight"
    if bmi < 25:
        return "normal"
    if bmi < 30:
        return "overweight"
    return "obese"


def parking_fee(minutes: int, weekend: bool, resident: bool) -> int | None:
    if minutes < 0:
        return None
    if minutes <= 15:
        return 0
    days, rest = divmod(minutes, 1440)
    rate = 250
    if weekend:
        rate = 150
    fee = (rest + 59) // 60 * rate
    if fee > 1800:
        fee = 1800
    fee += days * 1800
    if resident:
        fee //= 2
    return fee


def circle_relation(x1: int, y1: int, r1: int, x2: int, y2: int, r2: int) -> str:
    if r1 <= 0 or r2 <= 0:
        return "invalid"
    squared = (x1 - x2) ** 2 + (y1 - y2) ** 2
    if squared == 0 and r1 == r2:
        return "identical"
    if squared > (r1 + r2) ** 2:
        return "separate"
    if squared == (r1 + r2) ** 2:
        return "touching outside"
    if squared == (r1 - r2) ** 2:
        return "touching inside"
    if squared < (r1 - r2) ** 2:
        return "nested"
    return "crossing"


def classify_by_divisors(number: int) -> str:
    if not 2 <= number <= 1000000:
        return "out of range"
    total = 1
    divisor = 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            total += divisor
            if divisor * divisor != number:
                total += number // divisor
        divisor += 1
    if total == 1:
        return "prime"
    if total == number:
        return "perfect"
    if total > number:
        return "abundant"
    return "deficient"


def course_grade(exam: float, coursework: float, absences: int) -> str:
    if not (0 <= exam <= 100 and 0 <= coursework <= 100) or absences < 0:
        return "invalid"
    if absences > 5 or exam < 35:
        return "F"
    mark = 0.6 * exam + 0.4 * coursework
    if absences == 0:
        mark += 2
    if mark >= 90:
        return "A"
    if mark >= 75:
        return "B"
    if mark >= 55:
        return "C"
    return "F"


def months_to_repay(balance: int, annual_percent: int, payment: int) -> int | None:
    if balance < 0 or payment <= 0 or not 0 <= annual_percent <= 100:
        return None
    months = 0
    while balance > 0:
        interest = balance * annual_percent // 1200
        if interest >= payment:
            return None
        if months == 360:
            return None
        balance += interest - payment
        months += 1
    return months


def solve_quadratic(a: float, b: float, c: float) -> list[float] | None:
    if a == 0:
        if b == 0:
            return None
        return [-c / b]
    discriminant = b * b - 4 * a * c
    if discriminant < 0:
        return []
    if discriminant == 0:
        return [-b / (2 * a)]
    root = discriminant**0.5
    return sorted([(-b - root) / (2 * a), (-b + root) / (2 * a)])
