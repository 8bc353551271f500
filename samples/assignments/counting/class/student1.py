def count_lines(path):
    return len(open(path).readlines())
