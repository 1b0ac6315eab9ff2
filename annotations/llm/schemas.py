"""The JSON that each agent is asked for. Strict mode wants every field required and no others."""

import json
from typing import Any

from annotations.models import Proposal
from modeling.schema.kinds.base import Attribute
from modeling.schema.kinds.choice import Choice
from modeling.schema.kinds.number import Number
from modeling.schema.labels import STATES, SUBJECTS
from modeling.schema.scheme import Scheme

Schema = dict[str, Any]
_TEXT = {"type": "string"}
_RATING = {"type": "integer", "minimum": 1, "maximum": 5}
_BOXES = {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}


def _object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def outline(schema: Schema) -> str:
    """The schema in a third of the tokens. It is not JSON, so a copy cannot pass for a reply."""
    if "properties" in schema:
        fields = (f'"{name}": {outline(inner)}' for name, inner in schema["properties"].items())
        return f"{{{', '.join(fields)}}}"
    if schema is _BOXES:
        return "[[left, top, right, bottom]]"
    if "items" in schema:
        return f"[{outline(schema['items'])}]"
    if "enum" in schema:
        return "|".join(json.dumps(choice, ensure_ascii=False) for choice in schema["enum"])
    if "maximum" in schema:
        return f"{schema['minimum']}-{schema['maximum']}"
    return ("text" if schema == _TEXT else "|".join(schema["type"])).replace("string", "text")


def schema_for(agent: str, scheme: Scheme) -> Schema:
    if agent == Proposal.Agent.UTILITY:
        answers = {"type": "array", "items": _TEXT, "minItems": 1, "maxItems": 3}
        return _object(question=_TEXT, answers=answers)
    return _object(**{name: _label(attribute) for name, attribute in scheme.items()})


def _label(attribute: Attribute) -> Schema:
    return _object(
        state={"type": "string", "enum": list(STATES)},
        value=_value(attribute),
        **attribute.extra_fields,
        subject={"type": "string", "enum": list(SUBJECTS)},
        quote=_TEXT,
        note=_TEXT,
        hardness=_RATING,
        certainty=_RATING,
        regions=_BOXES,
    )


def _value(attribute: Attribute) -> Schema:
    if isinstance(attribute, Choice) and not attribute.is_open:
        return {"type": "string", "enum": ["", *attribute.listed_classes()]}
    # A number may be known only by its band.
    return {"type": ["number", "string", "null"]} if isinstance(attribute, Number) else _TEXT
