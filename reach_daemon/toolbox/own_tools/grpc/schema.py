"""Describes a protobuf message as a JSON Schema, by protobuf's JSON mapping."""

from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

DEEPEST = 4
"""A message below this depth, or within itself, is any object. Protobuf still checks it before it is sent."""
SCALARS = {
    FieldDescriptor.CPPTYPE_BOOL: "boolean",
    FieldDescriptor.CPPTYPE_DOUBLE: "number",
    FieldDescriptor.CPPTYPE_FLOAT: "number",
    FieldDescriptor.CPPTYPE_STRING: "string",
}
WELL_KNOWN: dict[str, dict[str, Any]] = {
    "google.protobuf.Any": {"type": "object"},
    "google.protobuf.Duration": {"type": "string", "description": "Seconds, like 1.5s."},
    "google.protobuf.FieldMask": {"type": "string", "description": "Field names in camelCase, joined by commas."},
    "google.protobuf.ListValue": {"type": "array"},
    "google.protobuf.Struct": {"type": "object"},
    "google.protobuf.Timestamp": {"type": "string", "description": "A time like 2027-03-15T07:30:00Z."},
    "google.protobuf.Value": {},
}


def message_schema(message: Descriptor, comments: dict[str, str], within: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return the schema of a message's JSON form. `comments` describe fields, by their full names."""
    if message.full_name in WELL_KNOWN:
        return dict(WELL_KNOWN[message.full_name])
    if message.file.name == "google/protobuf/wrappers.proto":
        return _value(message.fields[0], comments, within)
    if message.full_name in within or len(within) >= DEEPEST:
        return {"type": "object"}
    return {
        "type": "object",
        "properties": {field.name: _field(field, comments, (*within, message.full_name)) for field in message.fields},
        "required": [field.name for field in message.fields if field.is_required],
        "additionalProperties": False,
    }


def _field(field: FieldDescriptor, comments: dict[str, str], within: tuple[str, ...]) -> dict[str, Any]:
    schema: dict[str, Any]
    if field.message_type and field.message_type.GetOptions().map_entry:
        values = _value(field.message_type.fields_by_name["value"], comments, within)
        schema = {"type": "object", "additionalProperties": values}
    elif field.is_repeated:
        schema = {"type": "array", "items": _value(field, comments, within)}
    else:
        schema = _value(field, comments, within)
    notes = [comments.get(field.full_name), schema.get("description")]
    if field.containing_oneof and len(rivals := field.containing_oneof.fields) > 1:
        notes.append(f"Give only one of {', '.join(each.name for each in rivals)}.")
    description = " ".join(filter(None, notes))
    return schema | {"description": description} if description else schema


def _value(field: FieldDescriptor, comments: dict[str, str], within: tuple[str, ...]) -> dict[str, Any]:
    if field.message_type:
        return message_schema(field.message_type, comments, within)
    if field.enum_type:
        return {"type": "string", "enum": [value.name for value in field.enum_type.values]}
    if field.type == FieldDescriptor.TYPE_BYTES:
        return {"type": "string", "pattern": "^[A-Za-z0-9+/_-]*=*$", "description": "In base64."}
    if field.cpp_type in (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64):
        return {"type": ["integer", "string"]}  # a reply gives these as text, which can then be passed back
    return {"type": SCALARS.get(field.cpp_type, "integer")}
