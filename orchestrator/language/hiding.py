"""A value that was given to a hidden parameter stays hidden for as long as it is in use.

Otherwise deleting `hidden: true` would publish a password that its owner never typed again.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from .bundle import Bundle, Source
from .limits import Limits
from .problems import TemplateError
from .redaction import given_in, hidden_in
from .values import SHORT_SECRET, leaves


def keeping_hidden(source: Source, *earlier: Source, limits: Limits) -> Source:
    """`source` with `hidden` set to the parameters that still hold a previously hidden value."""
    names: set[str] = set()
    for old in earlier:
        if not (exposed := _no_longer_hidden(old, source, limits).union(old.hidden)):
            continue
        before, after = _given(old, exposed, limits), _given(source, exposed, limits)
        names.update(name for name in exposed if before[name] & after[name])
        # The parameter may have been renamed. A short value would match by chance.
        telling = {it for name in exposed for it in before[name] if len(it) >= SHORT_SECRET}
        names.update(name for name, words in after.items() if words & telling)
    return replace(source, hidden=sorted(names))


def hidden_by_name(source: Source, *earlier: Source, limits: Limits) -> Source:
    """As `keeping_hidden`, but it compares no values, which would confirm a guess at one."""
    exposed = (_no_longer_hidden(old, source, limits).union(old.hidden) for old in earlier)
    return replace(source, hidden=sorted(set[str]().union(*exposed)))


def omitted_hidden_values(new: Bundle, old: Bundle) -> dict[str, Any]:
    """The values that `old` was given for hidden parameters, and that `new` is not given."""
    try:
        names = _hidden_names(old) & _hidden_names(new) & (_given_names(old) - _given_names(new))
        return {name: _value(old, name) for name in sorted(names)}
    except TemplateError:  # the plan reports it, with the other errors
        return {}


def unchanged_hidden_values(new: Bundle, old: Bundle) -> set[str]:
    """The hidden parameters of `old` that have the same value in `new`."""
    return {name for name, is_same in _compared(new, old).items() if is_same}


def changes_a_hidden_value(new: Bundle, old: Bundle) -> bool:
    return not all(_compared(new, old).values())


def _compared(new: Bundle, old: Bundle) -> dict[str, bool]:
    try:
        kept, declared = omitted_hidden_values(new, old), new.main.parameters
        both = ((name, it) for name, it in hidden_values(old).items() if name in declared)
        return {name: name in kept or it == _value(new, name) for name, it in both}
    except TemplateError:
        return {}


def hidden_values(bundle: Bundle) -> dict[str, Any]:
    """The values of the main template's hidden parameters. An empty default is no secret."""
    values = {name: _value(bundle, name) for name in sorted(_hidden_names(bundle))}
    return {name: it for name, it in values.items() if it or name in _given_names(bundle)}


def _value(bundle: Bundle, name: str) -> Any:
    return bundle.source.parameters.get(name, bundle.preset(name))


def _hidden_names(bundle: Bundle) -> set[str]:
    return {name for name, it in bundle.main.parameters.items() if it.hidden}


def _given_names(bundle: Bundle) -> set[str]:
    written = bundle.environment
    return {*bundle.source.parameters, *written.parameters, *written.parameter_defaults}


def _no_longer_hidden(old: Source, new: Source, limits: Limits) -> set[str]:
    names, files = set(), new.fetched | new.files
    for path, text in (old.fetched | old.files).items():
        successor = files.get(new.template if path == old.template else path, "")
        if successor != text and (hidden := hidden_in(text, limits)):
            names |= hidden - hidden_in(successor, limits)
    return names


def _given(source: Source, names: set[str], limits: Limits) -> dict[str, set[str]]:
    """For each parameter, the scalars of every value that the source gives it, used or not."""
    words = defaultdict(set)
    for name, value in source.parameters.items():
        words[name] = {str(leaf) for leaf in leaves(value)}
    for text in (source.fetched | source.files).values():
        for name, word in given_in(text, names, limits):
            words[name].add(word)
    return defaultdict(set, {name: found - {""} for name, found in words.items()})
