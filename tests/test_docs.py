import re

import jsonschema
import pytest
import yaml

from orchestrator.cli.main import COMMANDS
from orchestrator.diagnose.rules import vocabulary
from orchestrator.plan.graph import build_graph
from orchestrator.plan.selection import Selection
from orchestrator.spec.loader import load, warnings
from orchestrator.spec.matrix import Matrix
from orchestrator.spec.step import Step
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MATRICES = {
    f"{page.name}-{index}": text
    for page in PAGES
    for index, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL))
} | {path.name: path.read_text() for path in ROOT.glob("matrices/*.yaml")}


@pytest.mark.parametrize("name", MATRICES)
def test_every_example_is_valid_for_the_loader_and_for_the_schema(project, name):
    sources = load(project.write("m.yaml", MATRICES[name]), vocabulary())
    assert build_graph(sources, Selection()).chains
    assert [warning for source in sources for warning in warnings(source)] == []
    for document in yaml.safe_load_all(MATRICES[name]):
        jsonschema.validate(document, project.cli("schema").json)


@pytest.mark.parametrize(
    "text", ["{steps: [{name: s}]}", "{steps: [{name: s, run: r, contine: true}]}", "{axis: {}, steps: []}"]
)
def test_the_schema_refuses_mistakes(project, text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), project.cli("schema").json)


def test_the_reference_has_every_key_and_command():
    keys = [field.alias for model in (Matrix, Step) for field in model.model_fields.values()]
    assert [key for key in keys if f"| `{key}` |" not in (ROOT / "docs/matrix-file.md").read_text()] == []
    assert [name for name in COMMANDS if f"| `{name}" not in (ROOT / "docs/commands.md").read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
