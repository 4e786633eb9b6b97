"""Explains why something that a template does write has no value."""

from .document import Location

_CAUSES = {
    "get_param": "The parameter, or the key that it reads, is null.",
    "get_resource": "The resource that it names has no id.",
    "get_attr": "The attribute is null, or the keys after it find nothing.",
    "if": "The branch that it takes is null or absent.",
}
_CAUSES |= {"Fn::GetAtt": _CAUSES["get_attr"], "Fn::If": _CAUSES["if"]}


def why_null(where: Location) -> tuple[str, str] | None:
    """A clause and advice for the null value at `where`, or None if nothing is written there."""
    try:
        written = where.written()
    except LookupError:
        return None
    if written is None:
        return "it is written without a value", "Give it one, or indent the lines that hold it."
    if not (isinstance(written, dict) and len(written) == 1):
        return "it evaluates to null", "Give it a value that is not null."
    (function,) = written
    return f"its {function} gives null", _CAUSES.get(function, "Check the function's arguments.")
