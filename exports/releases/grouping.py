"""Find the records that must stay on one side of a split."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterable


class Groups:
    """A union-find of records, numbered as they are added, and joined by the links they share."""

    def __init__(self) -> None:
        self._parents: list[int] = []
        self._first_with: defaultdict[str, dict[Hashable, int]] = defaultdict(dict)

    def add(self, **links: str) -> None:
        """Each keyword is a kind of link, such as `author`. A blank one joins nothing."""
        number = len(self._parents)
        self._parents.append(number)
        for kind, link in links.items():
            if link and (first := self._first_with[kind].setdefault(link, number)) != number:
                self._parents[self._root(number)] = self._root(first)

    def members(self) -> list[list[int]]:
        by_root = defaultdict(list)
        for number in range(len(self._parents)):
            by_root[self._root(number)].append(number)
        return list(by_root.values())

    def _root(self, number: int) -> int:
        parents = self._parents
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number


def group_name(image_hashes: Iterable[str]) -> str:
    """Made of the images alone: post ids and authors can be enumerated, and so could their hash."""
    content = "\n".join(sorted(set(image_hashes)))
    return "g" + hashlib.sha256(content.encode()).hexdigest()[:23]
