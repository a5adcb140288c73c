"""The one expected failure: what went wrong, and what to do about it."""


class HindmarkError(Exception):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
