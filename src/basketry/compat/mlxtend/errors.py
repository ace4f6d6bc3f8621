"""Errors that are basketry's, and also of the type that a program for mlxtend catches."""

from basketry.model.errors import InputError, OptionError


class BadValueError(InputError, ValueError):
    pass


class MissingKeyError(InputError, KeyError):
    def __str__(self) -> str:
        """KeyError would put the whole message in quotes."""
        return str(self.args[0])


def refuse_null_values(null_values: object) -> None:
    if null_values:
        raise OptionError(
            "`null_values=True` is not supported: basketry counts every itemset in all the "
            "baskets. To take a missing cell as absent, pass df.fillna(False).astype(bool)."
        )
