"""A file as people really save it means what the clean one means."""

import json
from dataclasses import replace

import pytest
import yaml

from orchestrator.engine.plan.planner import plan
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import StackRecord
from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Document, decode
from orchestrator.language.limits import Limits
from orchestrator.language.problems import TemplateError
from orchestrator.resources.base import Site
from tests.support.world import examples


def as_json(text):
    return json.dumps(Document("", text, Limits()).data, indent="\t")


SAME = {
    "BOM": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "accents": lambda text: f"# Café, 東京 🔥\n{text}".encode(),
    "null sections": lambda text: (
        text + "".join(f"\n{it}:" for it in ("outputs", "parameter_groups") if it not in text)
    ).encode(),
    "tabs after colons": lambda text: text.replace("type: ", "type:\t").encode(),
    "document marks": lambda text: f"---\n{text}...\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "JSON with tabs and a BOM": lambda text: as_json(text).encode("utf-8-sig"),
}
REFUSED = {
    "Save it as UTF-8": lambda text: f"# Café\n{text}".encode("cp1252"),
    "not UTF-8": lambda text: text.encode("utf-16"),
    "Remove the // comment on line 1": lambda text: f"// exported\n{as_json(text)}".encode(),
    "indented with a tab": lambda text: text.replace("\n  ", "\n\t").encode(),
}


def planned(name, save=str.encode):
    source = examples()[name].source
    files = {key: decode(key, save(text)) for key, text in source.files.items()}
    bundle = Bundle(replace(source, files=files), Limits())
    found = plan(Graph([StackRecord("id", "name", None)], [], Site("project", "")), bundle)
    return found.changes, found.problems, [bundle.document(key).data["resources"] for key in files]


@pytest.mark.parametrize("variant", SAME)
def test_every_example_gives_the_same_plan(variant):
    for name in examples():
        assert planned(name, SAME[variant]) == planned(name)


@pytest.mark.parametrize("cause", REFUSED)
def test_or_a_message_that_names_the_cause(cause):
    for name in examples():
        with pytest.raises(TemplateError, match=cause):
            planned(name, REFUSED[cause])


def test_libyaml_reads_them_as_yaml_1_1():
    text = "a: [0755, no, 1:30, 2030-01-01, 1e3]\nb:\tc"
    with pytest.raises(yaml.YAMLError):
        yaml.load(text, yaml.SafeLoader)

    assert Document("", text, Limits()).data == {
        "a": [493, False, 90, "2030-01-01", "1e3"],
        "b": "c",
    }


def test_json_is_read_as_json():
    assert Document("", '{"a": [1e3, "\\ud83d\\udd25"]}', Limits()).data == {"a": [1000.0, "🔥"]}
