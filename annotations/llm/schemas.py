"""The JSON that each agent is asked for. Strict mode wants every field required and no others."""

from typing import Any

from annotations.models import Proposal
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import STATES, SUBJECTS

Schema = dict[str, Any]
_TEXT = {"type": "string"}
_RATING = {"type": "integer", "minimum": 1, "maximum": 5}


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
    if "items" in schema:
        return f"[{outline(schema['items'])}]"
    if "enum" in schema:
        return "|".join(f'"{choice}"' for choice in schema["enum"])
    if "maximum" in schema:
        return f"{schema['minimum']}-{schema['maximum']}"
    return "text" if schema["type"] == "string" else "|".join(schema["type"])


def schema_for(agent: str) -> Schema:
    if agent == Proposal.Agent.UTILITY:
        answers = {"type": "array", "items": _TEXT, "minItems": 1, "maxItems": 3}
        return _object(question=_TEXT, answers=answers)
    return _object(**{name: _label(attribute) for name, attribute in ATTRIBUTES.items()})


def _label(attribute: Attribute) -> Schema:
    return _object(
        state={"type": "string", "enum": list(STATES)},
        value=_TEXT,
        **attribute.extra_fields,
        subject={"type": "string", "enum": list(SUBJECTS)},
        quote=_TEXT,
        note=_TEXT,
        hardness=_RATING,
        certainty=_RATING,
    )
