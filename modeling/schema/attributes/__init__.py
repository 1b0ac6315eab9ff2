"""The attributes that a scheme can take ready-made. Other code never looks at a name."""

from modeling.schema.attributes import income, interests, location, sex, vip
from modeling.schema.kinds.base import Attribute

_PAPERS = (module.ATTRIBUTE for module in (location, income, sex, interests))
PRESET_ATTRIBUTES: dict[str, Attribute] = {each.name: each for each in (*_PAPERS, *vip.FURTHER)}
