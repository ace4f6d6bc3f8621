"""Errors that are basketry's, and also of the type that a program for mlxtend catches."""

from basketry.model.errors import InputError, OptionError


class BadValueError(InputError, ValueError):
    pass


class MissingKeyError(InputError, KeyError):
    def __str__(self) -> str:
        """KeyError would put the whole message in quotes."""
        return str(self.args[0])


class NotFittedError(BadValueError, AttributeError):
    pass


class MissingArgumentError(OptionError, TypeError):
    pass
