"""The attributes, each described once in its own module. Other code never looks at a name."""

from importlib import import_module

from modeling.schema.kinds.base import Attribute

ATTRIBUTES: dict[str, Attribute] = {
    name: import_module(f"{__name__}.{name}").ATTRIBUTE
    for name in ("location", "income", "sex", "interests")
}
