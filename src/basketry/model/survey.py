"""`Survey`: asks a question of all the baskets, on this machine or where a cluster holds them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Part = TypeVar("Part")
Other = TypeVar("Other")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Survey(Generic[Part]):
    """A question gets the parts of one partition, such as its batches, and gives a small answer."""

    run: Callable[[Callable[[Iterable[Part]], Any]], list[Any]]

    @classmethod
    def of(cls, scan: Callable[[], Iterable[Part]]) -> Survey[Part]:
        """On this machine, there is one partition."""
        return cls(lambda question: [question(scan())])

    def ask(self, question: Callable[[Iterable[Part]], Answer]) -> list[Answer]:
        """Gives the answer of each partition. There is at least one."""
        return self.run(question)

    def has(self, test: Callable[[Part], object]) -> bool:
        return any(self.ask(lambda parts: any(map(test, parts))))

    def through(self, change: Callable[[Iterable[Part]], Iterable[Other]]) -> Survey[Other]:
        """The survey of what a function makes of each partition."""
        return Survey(lambda question: self.run(lambda parts: question(change(parts))))
