"""A script. A test is its standard input, as in `stdin = "coin\\npush\\nquit"`."""

is_locked = True
while True:
    event = input()
    if event == "quit":
        break
    if event == "coin":
        is_locked = False
    elif event == "push" and not is_locked:
        is_locked = True
        print("pass")
    else:
        print("blocked")
print("locked" if is_locked else "open")
