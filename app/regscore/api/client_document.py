"""The OpenAPI document for code generators. It is the full one, less all that generators get wrong.

That leaves OpenAPI 3.0, JSON bodies, a name for each object and enum, and no union: of the forms that a field may take,
the first is kept. Defaults and bounds go too, since the service applies its own.
"""

from typing import Any

from regscore.api.openapi import BINARY, JSON, Schema, reference, union_of
from regscore.api.problems import MEDIA_TYPE as PROBLEM

_DESCRIPTION = """\
Scores regression models. This document is for code generators, and gives each field one type.

The service takes more, which `/openapi.json` describes: several outputs, `null` for a missing value, a key of several \
parts, tables as bodies, replies in CSV, Markdown or Prometheus text, and the routes for operators.

An empty list or object stands for a field that is absent. Later releases add keys to replies, and new codes.
"""
_FORMATS = {"number": "double", "integer": "int64"}


def client_document(full: Schema) -> Schema:
    models = _Models(full["components"]["schemas"])
    paths = {
        path: {method: _operation(operation, models)}
        for path, methods in full["paths"].items()
        for method, operation in methods.items()
        if "scoring" in operation["tags"] and (method == "get" or JSON in operation["requestBody"]["content"])
    }
    return {
        "openapi": "3.0.3",
        "info": full["info"] | {"description": _DESCRIPTION},
        "paths": paths,
        "components": full["components"] | {"schemas": dict(sorted(models.by_name.items()))},
    }


def _operation(full: Schema, models: "_Models") -> Schema:
    name = full["operationId"]
    operation = {key: value for key, value in full.items() if key != "parameters"}
    if "requestBody" in full:
        offered = full["requestBody"]["content"][JSON]["schema"]
        body = models.convert(offered, f"{name.title()}Request", in_request=True)
        operation["requestBody"] = {"required": True, "content": {JSON: {"schema": body}}}
    media_type, content = next(iter(full["responses"]["200"]["content"].items()))
    # A page is a file, since Java's client would parse a string as JSON.
    schema = content["schema"]
    reply = models.convert(schema, f"{name.title()}Reply", in_request=False) if media_type == JSON else BINARY
    problem = models.convert(reference("Problem"), "Problem", in_request=False)
    operation["responses"] = {
        "200": {"description": "Done", "content": {media_type: {"schema": reply}}},
        "default": {"description": "A refusal", "content": {PROBLEM: {"schema": problem}}},
    }
    return operation


class _Models:
    """Converts schemas, and gathers the named ones that they lead to."""

    def __init__(self, full_schemas: dict[str, Schema]) -> None:
        self._full_schemas = full_schemas
        self.by_name: dict[str, Schema] = {}

    def convert(self, schema: Schema, name: str, *, in_request: bool) -> Schema:
        """`name` is for an object or an enum that has none."""
        if "$ref" in schema:
            name, schema = self._resolve(schema)
            return self._add(name, self._plain(schema, name, in_request))
        if "oneOf" in schema:
            schema = union_of(*(self._resolve(each)[1] for each in schema["oneOf"]))
        if "anyOf" in schema:
            first = self.convert(schema["anyOf"][0] | _only(schema, "description"), name, in_request=in_request)
            # A reply's null must not be read as zero. In a request it would cost a pointer for each number.
            is_nullable = {"type": "null"} in schema["anyOf"] and not in_request
            return first | {"nullable": True} if is_nullable else first
        plain = self._plain(schema, name, in_request)
        if "enum" in plain:
            return self._add(f"{name}Option" if in_request else name, _only(plain, "type", "enum"))
        return self._add(schema.get("x-name", name), plain) if "properties" in plain else plain

    def _plain(self, schema: Schema, name: str, in_request: bool) -> Schema:
        if schema.get("additionalProperties") is True:  # it must pass through a client whole, so it gets no class
            return _only(schema, "type", "description", "additionalProperties")
        plain = _only(schema, "type", "description", "enum", "required")
        if schema.get("type") in _FORMATS:
            plain["format"] = _FORMATS[schema["type"]]
        for key in ("items", "additionalProperties"):
            if isinstance(schema.get(key), dict):
                plain[key] = self.convert(schema[key], name, in_request=in_request)
        if "properties" in schema:
            plain["properties"] = {
                key: self.convert(each, key.title().replace("_", ""), in_request=in_request)
                for key, each in schema["properties"].items()
            }
        return plain

    def _add(self, name: str, schema: Schema) -> Schema:
        """Objects of one name become one: each route's `truth` takes the fields of that route."""
        known = self.by_name.setdefault(name, schema)
        if "properties" in schema:
            self.by_name[name] = union_of(known, schema)
        elif known != schema:
            raise ValueError(f"Two different schemas would be named {name}.")
        return reference(name)

    def _resolve(self, pointer: Schema) -> tuple[str, Schema]:
        name = pointer["$ref"].rpartition("/")[2]
        return name, self._full_schemas[name]


def _only(schema: Schema, *keys: str) -> dict[str, Any]:
    return {key: schema[key] for key in keys if key in schema}
