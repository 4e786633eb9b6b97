"""Builds a `Source` from a request body, or amends the previous one for a PATCH."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.conf import settings

from orchestrator.commands import files_in_container
from orchestrator.commands.preview import web
from orchestrator.json_bodies import Shape
from orchestrator.language.bundle import Bundle, Source, check_file_size
from orchestrator.language.document import decode
from orchestrator.language.file_names import INLINE_TEMPLATE
from orchestrator.language.flattening import flatten, overlay
from orchestrator.language.problems import TemplateError
from orchestrator.language.registry import names_a_template
from orchestrator.language.values import MASK

from .calls import Call, Json
from .errors import bad_request

# File keys for a template and an environment that are sent inline instead of in `files`.
TEMPLATE, ENVIRONMENT = INLINE_TEMPLATE, "(environment)"

_DOCUMENT: Shape = (str, dict, None)
SOURCE: dict[str, Shape] = {
    "template?": _DOCUMENT,
    "template_url?": (str, None),
    "environment?": _DOCUMENT,
    "environment_files?": ([str], None),
    "files?": ({str: (str, dict)}, None),
    "files_container?": (str, None),
    "parameters?": (dict, None),
    "clear_parameters?": ([str], None),
}


def body_with_files(call: Call, shape: dict[str, Shape]) -> Json:
    """The request's body, with the objects of its `files_container` added to its `files`."""
    body = call.body(shape)
    if not (container := body.get("files_container")):
        return body
    sent = body.get("files") or {}
    return body | {"files": files_in_container(call.runtime, call.project, container, sent) | sent}


def bundle_of(source: Source) -> Bundle:
    return Bundle(source, settings.HEARTH_LIMITS)


def sent_files(source: Source) -> dict[str, str]:
    """The stack's `files` as Heat shows them: without the main template and inline environment."""
    every = source.fetched | source.files
    return {key: text for key, text in every.items() if key not in (source.template, ENVIRONMENT)}


def whole_environment(source: Source) -> Json:
    """The flattened environment, including the parameters that were passed separately."""
    flat = flatten(bundle_of(source))
    return {**flat, "parameters": flat["parameters"] | source.parameters}


def without_hidden_values(environment: Json, source: Source) -> Json:
    """Mask each parameter that any template of `source` hides."""
    hidden = _hidden_in_any_template(bundle_of(source))
    return environment | {
        title: environment[title] | dict.fromkeys(hidden & environment[title].keys(), MASK)
        for title in ("parameters", "parameter_defaults")
    }


def _hidden_in_any_template(bundle: Bundle) -> set[str]:
    hidden = set(bundle.source.hidden)
    for key in (bundle.source.template, *filter(names_a_template, bundle.files)):
        with suppress(TemplateError):  # not every such file is a template
            hidden.update(n for n, it in bundle.template(key).parameters.items() if it.hidden)
    return hidden


def source_from(body: Json, main: str = TEMPLATE) -> Source:
    if (source := _as_sent(body, main)).template not in source.files:
        raise bad_request("No template specified. Send 'template' or 'template_url'.")
    return source


def amended(old: Source, body: Json) -> Source:
    """Apply a PATCH to a source. Whatever the request omits stays as it was."""
    new, cleared = _as_sent(body, old.template), body.get("clear_parameters") or ()
    both = replace(new, files=old.files | new.files, fetched=old.fetched)
    declared = bundle_of(both).main.parameters

    def kept(values: Json, overridden: Collection[str] = ()) -> Json:
        names = (it for it in values if it in declared and it not in cleared)
        return {name: values[name] for name in names if name not in overridden}

    resent = old.files | {key: it for key, it in new.files.items() if key != ENVIRONMENT}
    before, after = flatten(bundle_of(replace(old, files=resent))), flatten(bundle_of(both))
    parameters = kept(old.parameters, after["parameters"]) | new.parameters
    if not new.environments and kept(before["parameters"]) == before["parameters"]:
        # Keep the environment files as they are, so that the dashboard still shows their comments.
        return replace(both, environments=old.environments, parameters=parameters)
    flat = overlay({**before, "parameters": kept(before["parameters"])}, after)
    files = both.files | {ENVIRONMENT: _text(flat)}
    return replace(both, files=files, environments=[ENVIRONMENT], parameters=parameters)


def _as_sent(body: Json, main: str) -> Source:
    files = {key: _text(content) for key, content in (body.get("files") or {}).items()}
    if template := body.get("template"):
        files[main] = _text(template)
    elif url := body.get("template_url"):
        main, files[url] = url, _fetched(url)
    environments = body.get("environment_files") or []
    if lacking := [key for key in environments if key not in files]:
        raise bad_request(f"'environment_files' names '{lacking[0]}', which 'files' lacks.")
    if not environments and (environment := body.get("environment")):
        environments, files[ENVIRONMENT] = [ENVIRONMENT], _text(environment)
    return Source(main, files, environments, body.get("parameters") or {})


def _text(document: Any) -> str:
    if isinstance(document, str):
        return document
    return json.dumps(document, indent=1, ensure_ascii=False)


def _fetched(url: str) -> str:
    if (content := web().fetch(url)) is None:
        raise bad_request("'template_url' must start with http:// or https://.")
    check_file_size(url, len(content), settings.HEARTH_LIMITS)
    return decode(url, content)
