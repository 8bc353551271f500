"""A generator of your own: it takes a `random.Random`, and what it makes is shrunk too."""

import random
import string


def count_words(text: str) -> int:
    words = 0
    previous = " "
    for letter in text:
        if letter == " " and previous != " ":
            words += 1
        previous = letter
    return words + 1 if text else 0


def sentence(rng: random.Random) -> str:
    """0 to 40 lower-case letters and spaces, with at most 10 spaces and at most 5 in a row."""
    text = ""
    for _ in range(rng.randint(0, 40)):
        may_be_space = text.count(" ") < 10 and not text.endswith(" " * 5)
        text += " " if may_be_space and rng.random() > 0.7 else rng.choice(string.ascii_lowercase)
    return text
