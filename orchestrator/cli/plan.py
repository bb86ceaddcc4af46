"""Show the cells and jobs of a run, and which are cached, without running anything.

examples:
  matrix plan matrices/tflite.yaml --profile full
  matrix plan matrices/tflite.yaml --github
"""

import argparse
import json
import sys

from orchestrator.cli.options import add_json, add_selection, print_json, say, selection_of
from orchestrator.core.errors import InputError
from orchestrator.core.events import Event, Notice

GITHUB_JOB_LIMIT = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    formats = parser.add_mutually_exclusive_group()
    add_json(formats)
    formats.add_argument("--github", action="store_true", help="print the cells as a GitHub Actions matrix")


def execute(options: argparse.Namespace) -> int:
    from orchestrator.api.running import plan
    from orchestrator.report.documents import github_matrix, plan_document
    from orchestrator.report.listings import print_plan
    from orchestrator.report.style import new_console

    def listener(event: Event) -> None:
        if isinstance(event, Notice):
            say(event.message)

    selection = selection_of(options)
    forecast = plan(
        options.file, selection, use_cache=not options.no_cache, capabilities=options.capability, listener=listener
    )
    if options.github:
        if (cells := len(forecast.graph.chains)) > GITHUB_JOB_LIMIT:
            raise InputError(
                f"GitHub takes {GITHUB_JOB_LIMIT} jobs, and there are {cells:,} cells; try --cover 2 or --only"
            )
        print(json.dumps(github_matrix(forecast)))
    elif options.json:
        print_json(plan_document(forecast))
    else:
        print_plan(new_console(sys.stdout), forecast)
    return 0
