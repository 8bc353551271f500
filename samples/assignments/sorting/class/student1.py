def sort(items):
    rest, result = list(items), []
    while rest:
        result.append(rest.pop(rest.index(min(rest))))
    return result
