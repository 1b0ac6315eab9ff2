"""The attributes that a scheme can take ready-made. Other code never looks at a name."""

from modeling.schema.attributes import income, interests, location, sex, vip
from modeling.schema.kinds.base import Attribute

ATTRIBUTES: dict[str, Attribute] = {
    each.ATTRIBUTE.name: each.ATTRIBUTE for each in (location, income, sex, interests)
}
PRESET_ATTRIBUTES = ATTRIBUTES | {each.name: each for each in vip.ATTRIBUTES}
