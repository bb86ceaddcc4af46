"""The matrix file's JSON Schema, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from orchestrator.spec.matrix import Matrix


class _WithoutDefaults(GenerateJsonSchema):
    """The models' defaults are parsed values, which don't look like what a file holds."""

    def default_schema(self, schema: Any) -> Any:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema() -> dict[str, Any]:
    return {"$schema": _WithoutDefaults.schema_dialect, **Matrix.model_json_schema(schema_generator=_WithoutDefaults)}
