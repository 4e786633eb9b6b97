"""The versions of the template language, and their functions."""

from orchestrator.language.versions import CFN_DATES, DATES, HOT, RELEASES, dialect

from .calls import Call, Json
from .errors import not_found
from .inputs import flag

_VERSIONS = [*CFN_DATES.items(), *((HOT, date) for date in DATES)]
_MATCHED_BY_CLIENTS = {"get_file": "A function for including a file inline."}


def index(call: Call) -> Json:
    def show(key: str, date: str) -> Json:
        aliases = [f"{key}.{name}" for name, same in RELEASES.items() if same == date]
        return {
            "version": f"{key}.{date}",
            "type": "hot" if key == HOT else "cfn",
            "aliases": aliases,
        }

    return {"template_versions": [show(*version) for version in _VERSIONS]}


def functions(call: Call, version: str) -> Json:
    key, _, date = version.partition(".")
    if (dated := (key, RELEASES.get(date, date))) not in _VERSIONS:
        raise not_found("Template Version", version)
    vocabulary = dialect(*dated).vocabulary
    tables = [vocabulary]
    if flag(call.query, "with_condition_func") and vocabulary.in_conditions:
        tables.append(vocabulary.in_conditions)
    # A function that this version refuses has an empty `form`.
    forms = {name: it.form for table in tables for name, it in table.functions.items() if it.form}
    return {
        "template_functions": [
            {"functions": name, "description": _MATCHED_BY_CLIENTS.get(name, f"{name}: {form}")}
            for name, form in forms.items()
        ]
    }
