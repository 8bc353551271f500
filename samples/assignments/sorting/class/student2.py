def sort(numbers):
    if not numbers:
        return []
    pivot = numbers[0]
    return sort([n for n in numbers if n < pivot]) + [pivot] + sort([n for n in numbers if n > pivot])
