"""A class. A test gives `self`, as in `self = Account(10), amount = 3`."""


class Account:
    def __init__(self, balance: int = 0) -> None:
        self.balance = balance

    def withdraw(self, amount: int) -> int:
        if amount <= 0:
            raise ValueError("nothing to withdraw")
        fee = 0 if self.balance >= 1000 else 1
        if amount + fee > self.balance:
            return 0
        self.balance -= amount + fee
        return amount

    def deposit(self, amount: int) -> None:
        if amount > 0:
            self.balance += amount
