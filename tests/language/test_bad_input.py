"""No input gets anything worse than a problem that says where it is."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.oversized import CHILD, OVERSIZED
from orchestrator.engine.plan.validation import validate
from orchestrator.language import versions
from orchestrator.language.bundle import Source
from orchestrator.language.document import Document
from orchestrator.language.limits import Limits
from orchestrator.language.problems import TemplateError
from orchestrator.resources.registry import installed_types
from tests.differential.cases import load_cases
from tests.support.world import examples, hot, source_of


def problems_of(source):
    try:
        found = validate(source, Limits())
    except TemplateError as error:
        found = error.problems
    assert all(problem.what and problem.file for problem in found)
    json.dumps([str(problem) for problem in found], ensure_ascii=False).encode()
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", OVERSIZED)
def test_input_past_a_limit_names_the_setting(name):
    limit, text = OVERSIZED[name]

    first, *_ = problems_of(Source("main.yaml", {"main.yaml": text(), "child.yaml": CHILD}))

    assert f"HEARTH_MAX_{limit}" in first.advice


def test_yaql_that_fills_the_memory_is_refused_and_the_next_expression_runs():
    greedy, modest = (
        problems_of(source_of(hot(f'outputs: {{it: {{value: {{yaql: {{expression: "{it}"}}}}}}}}')))
        for it in ("'a' * 4000000000", "1 + 1")
    )

    assert ("needs more memory" in greedy[0].what, modest) == (True, [])


def seeded(examples):
    quiet = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    return settings(max_examples=examples, derandomize=True, **quiet)


DIALECTS = [
    *((versions.HOT, date) for date in ("2013-05-23", "2021-04-16")),
    ("AWSTemplateFormatVersion", "2010-09-09"),
]
VOCABULARIES = [versions.dialect(*it).vocabulary for it in DIALECTS]
FUNCTIONS = sorted({name for it in VOCABULARIES for name in (it.in_conditions or it).functions})
WORDS = st.sampled_from(
    [
        *("", "a", "0", "é", "it", "size", "web", "value", "type", "refs", "resource.0", "%index%"),
        *("template", "params", "for_each", "permutations", "expression", "data", "keys", "port"),
        *("md5", "$.data", "child.yaml", "properties", "hooks", "resources", "metadata", "*"),
    ]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.sampled_from([0.5, 1e300, 10**30]) | WORDS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(WORDS, inner, max_size=3)
        | st.dictionaries(st.sampled_from(FUNCTIONS), inner, min_size=1, max_size=1)
    ),
    max_leaves=7,
)
SOURCES = [
    *(it.source for it in examples().values()),
    *(
        Source(
            "main.yaml",
            {"main.yaml": it.template, **it.files, **it.environments},
            list(it.environments),
            it.parameters,
        )
        for it, *_ in load_cases().values()
    ),
]


def places(data):
    """Every container in a document, with each of its keys."""
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(item, dict | list):
            yield from places(item)


@pytest.mark.slow
@seeded(1000)
@given(st.sampled_from(range(len(SOURCES))), st.integers(0, 99), st.integers(0, 9999), JUNK)
def test_junk_anywhere_in_a_template_or_environment(number, file, place, junk):
    source = SOURCES[number]
    names = [name for name in source.files if name.endswith(".yaml")]
    name = names[file % len(names)]
    try:
        found = list(places(data := Document(name, source.files[name], Limits()).data))
        holder, key = found[place % len(found)]
    except (TemplateError, TypeError, ZeroDivisionError):  # a case of a file that is no map
        return
    holder[key] = junk

    files = source.files | {name: json.dumps(data)}
    found = problems_of(Source(source.template, files, source.environments, source.parameters))

    assert all(problem.file.partition("#")[0] in files for problem in found)


@seeded(500)
@given(st.sampled_from(sorted(installed_types())), st.data())
def test_junk_as_any_types_properties_known_hidden_or_unknown(name, data):
    kind = installed_types()[name]
    value = JUNK | st.sampled_from([{"get_param": it} for it in ("hidden", "unknown")])
    required = {key: value for key, spec in kind.properties.items() if spec.required}
    optional = dict.fromkeys(kind.properties.keys() - required.keys(), value)
    properties = data.draw(st.fixed_dictionaries(required, optional=dict(sorted(optional.items()))))
    template = {
        versions.HOT: "2021-04-16",
        "parameters": {
            "hidden": {"type": "json", "hidden": True, "default": json.dumps(data.draw(JUNK))},
            "unknown": {"type": "json"},
        },
        "resources": {"it": {"type": name, "properties": properties}},
        "outputs": {"all": {"value": [{"get_attr": ["it"]}, {"get_resource": "it"}]}},
    }

    assert all(
        it.file.startswith("main.yaml") for it in problems_of(source_of(json.dumps(template)))
    )


@seeded(300)
@given(st.text("ab:-[]{}&*!|>'\"%@`#,? \n\t\\<=é\x00\x85", max_size=30))
def test_junk_as_text(text):
    assert all(it.file == "main.yaml" for it in problems_of(source_of(hot("description: ") + text)))
