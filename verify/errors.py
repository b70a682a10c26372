"""The errors that a user can cause and mend."""


class InputError(ValueError):
    """Bad input. The message gives the value, the cause and the fix, and needs no traceback."""


class StatementError(InputError):
    """Text that is not a statement of the language."""
