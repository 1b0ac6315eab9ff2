"""Every route of the site, for tests that must not miss one."""

from typing import Any, NamedTuple

from django.urls import URLResolver, get_resolver, reverse


class Route(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    view: Any

    @property
    def is_api(self):
        return self.name.partition(":")[0].endswith("-api")

    @property
    def roles(self):
        """The roles that it admits, or None where it belongs to no dataset."""
        return getattr(getattr(self.view, "cls", self.view), "roles", None)

    def url(self, **values):
        return reverse(self.name, kwargs={name: values[name] for name in self.parameters})


def routes(resolver=None, namespace="", parameters=()):
    for entry in (resolver or get_resolver()).url_patterns:
        own = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            prefix = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from routes(entry, prefix, own)
        else:
            yield Route(f"{namespace}{entry.name}", own, entry.callback)
