"""Print the matrix file's JSON Schema, for editors.

examples:
  matrix schema > matrix.schema.json
"""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=argparse.SUPPRESS)  # It is JSON anyway.


def execute(options: argparse.Namespace) -> int:
    from orchestrator.api.schema import schema

    print(json.dumps(schema(), indent=2))
    return 0
