"""What a store remembers beside results: past times, tool versions, its images, and searches for blame."""

import itertools
import json
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from orchestrator.store.database import Database


class Notes:
    """JSON values of one kind and type, by key. A damaged one counts as absent."""

    def __init__(self, database: Database, kind: str, shape: Any) -> None:
        self._database = database
        self._kind = kind
        self._shape = TypeAdapter(shape)

    def get(self, key: str) -> Any:
        rows = self._database.query("SELECT value FROM notes WHERE kind = ? AND key = ?", self._kind, key)
        try:
            return self._shape.validate_python(json.loads(rows[0][0])) if rows else None
        except ValueError:
            return None

    def set(self, key: str, value: object) -> None:
        self.update({key: value})

    def update(self, values: Mapping[str, object]) -> None:
        """In one commit."""
        rows = [(self._kind, key, json.dumps(value)) for key, value in values.items()]
        statement = f"INSERT OR REPLACE INTO notes VALUES {', '.join(['(?, ?, ?)'] * len(rows))}"
        self._database.query(statement, *itertools.chain.from_iterable(rows))

    def remove(self, key: str) -> None:
        self._database.query("DELETE FROM notes WHERE kind = ? AND key = ?", self._kind, key)

    def all(self) -> dict[str, Any]:
        rows = self._database.query("SELECT key FROM notes WHERE kind = ?", self._kind)
        return {key: self.get(key) for (key,) in rows}
