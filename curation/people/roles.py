"""Which roles may do a kind of work. Apart from `curation.access`, which loads the whole API."""

from curation.models import Role

Roles = frozenset[str]
ADMINS: Roles = frozenset({Role.ADMIN})
LABELLERS: Roles = frozenset({Role.ANNOTATOR, Role.ADMIN})
RESEARCHERS: Roles = frozenset({Role.RESEARCHER, Role.ADMIN})
MEMBERS: Roles = frozenset(Role.values)
