"""The OpenAPI document for code generators: the full one, less all that generators get wrong.

That leaves OpenAPI 3.0, JSON bodies, a name for each object and enum, and no union. Of the forms
that a field may take, the first is kept. Defaults and bounds go too, since the service applies
its own.
"""

from regscore.api.openapi import BINARY, JSON, JsonSchema, component, union_of
from regscore.api.problems import MEDIA_TYPE as PROBLEM

_DESCRIPTION = """\
Scores regression models. This document is for code generators, and gives each field one type.

The service takes more, which `/openapi.json` describes: several outputs, `null` for a missing \
value, a key of several parts, tables as bodies, replies in CSV, Markdown or Prometheus text, and \
the routes for operators.

An empty list or object stands for a field that is absent. Later releases add keys to replies, \
and new codes.
"""
# Without a format, generators choose 32 bits.
_FORMATS = {"number": "double", "integer": "int64"}


def client_document(full: JsonSchema) -> JsonSchema:
    converter = _SchemaConverter(full["components"]["schemas"])
    paths = {}
    for path, methods in full["paths"].items():
        for method, operation in methods.items():
            if _is_for_clients(method, operation):
                paths[path] = {method: _convert_operation(operation, converter)}
    schemas = dict(sorted(converter.named_schemas.items()))
    return {
        "openapi": "3.0.3",
        "info": full["info"] | {"description": _DESCRIPTION},
        "paths": paths,
        "components": full["components"] | {"schemas": schemas},
    }


def _is_for_clients(method: str, operation: JsonSchema) -> bool:
    if "scoring" not in operation["tags"]:
        return False
    return method == "get" or JSON in operation["requestBody"]["content"]


def _convert_operation(full: JsonSchema, converter: "_SchemaConverter") -> JsonSchema:
    """The operation with no query parameters, one reply, and one response for all refusals."""
    title = full["operationId"].title()
    operation = {key: value for key, value in full.items() if key != "parameters"}
    if "requestBody" in full:
        full_body = full["requestBody"]["content"][JSON]["schema"]
        body = converter.convert(full_body, f"{title}Request", in_request=True)
        operation["requestBody"] = {"required": True, "content": {JSON: {"schema": body}}}

    replies = full["responses"]["200"]["content"]
    media_type = next(iter(replies))  # Clients get only the first.
    if media_type == JSON:
        reply = converter.convert(replies[JSON]["schema"], f"{title}Reply", in_request=False)
    else:
        reply = BINARY  # a page is a file, since Java's client would parse a string as JSON
    problem = converter.convert(component("Problem"), "Problem", in_request=False)
    operation["responses"] = {
        "200": {"description": "Done", "content": {media_type: {"schema": reply}}},
        "default": {"description": "A refusal", "content": {PROBLEM: {"schema": problem}}},
    }
    return operation


class _SchemaConverter:
    """Converts schemas of the full document, and gathers the named ones that they refer to."""

    def __init__(self, full_schemas: dict[str, JsonSchema]) -> None:
        self._full_schemas = full_schemas
        self.named_schemas: dict[str, JsonSchema] = {}

    def convert(self, schema: JsonSchema, name: str, *, in_request: bool) -> JsonSchema:
        """The schema as generators can use it. An object or an enum becomes a reference.

        `name` is the name that it gets if it has none of its own.
        """
        if "$ref" in schema:
            name = _name_referred_to(schema)
            target = self._simplify(self._full_schemas[name], name, in_request=in_request)
            return self._register(name, target)
        if "anyOf" in schema:
            return self._convert_first_form(schema, name, in_request=in_request)
        if "oneOf" in schema:
            objects = [self._full_schemas[_name_referred_to(choice)] for choice in schema["oneOf"]]
            schema = union_of(*objects)

        simple = self._simplify(schema, name, in_request=in_request)
        if "enum" in simple:
            enum_name = f"{name}Option" if in_request else name
            return self._register(enum_name, _only(simple, "type", "enum"))
        if "properties" in simple:
            return self._register(schema.get("x-name", name), simple)
        return simple

    def _convert_first_form(self, schema: JsonSchema, name: str, *, in_request: bool) -> JsonSchema:
        forms = schema["anyOf"]
        first = self.convert(forms[0] | _only(schema, "description"), name, in_request=in_request)
        # A reply's null must not be read as zero. In a request, a nullable number would make
        # a Go or Java client hold a pointer for each one.
        if {"type": "null"} in forms and not in_request:
            return first | {"nullable": True}
        return first

    def _simplify(self, schema: JsonSchema, name: str, *, in_request: bool) -> JsonSchema:
        """Keeps the keywords that generators understand, and converts the schemas inside."""
        # A summary must pass through a client unchanged, so it gets no class with fields.
        if schema.get("additionalProperties") is True:
            return _only(schema, "type", "description", "additionalProperties")

        simple = _only(schema, "type", "description", "enum", "required")
        if schema.get("type") in _FORMATS:
            simple["format"] = _FORMATS[schema["type"]]
        for keyword in ("items", "additionalProperties"):
            if isinstance(schema.get(keyword), dict):
                simple[keyword] = self.convert(schema[keyword], name, in_request=in_request)
        if "properties" in schema:
            simple["properties"] = {
                field: self.convert(field_schema, _class_name(field), in_request=in_request)
                for field, field_schema in schema["properties"].items()
            }
        return simple

    def _register(self, name: str, schema: JsonSchema) -> JsonSchema:
        """Keeps the schema under the name, and gives a reference to it.

        Objects of one name become one object. So `Truth` has the fields of every route's `truth`.
        """
        known = self.named_schemas.setdefault(name, schema)
        if "properties" in schema:
            self.named_schemas[name] = union_of(known, schema)
        elif known != schema:
            raise ValueError(f"Two different schemas would be named {name}.")
        return component(name)


def _name_referred_to(reference: JsonSchema) -> str:
    path: str = reference["$ref"]
    return path.split("/")[-1]


def _class_name(field: str) -> str:
    return field.title().replace("_", "")


def _only(schema: JsonSchema, *keywords: str) -> JsonSchema:
    return {keyword: schema[keyword] for keyword in keywords if keyword in schema}
