"""JSON columns: one that holds a typed structure, and one that encrypts secrets."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac

from orchestrator.language.values import Marked, is_flat, reveal

SEALED_PREFIX = "gAAAA"  # no JSON text starts with it

Path = list[str | int]


class _StructEncoder(json.JSONEncoder):
    def default(self, o: Any) -> Any:
        return msgspec.to_builtins(o)


class TypedJSONField(models.JSONField):
    """A JSON field whose values are read back as `shape`, a type that msgspec can decode."""

    def __init__(self, shape: Any, **kwargs: Any) -> None:
        self._decoder = msgspec.json.Decoder(shape)
        super().__init__(encoder=_StructEncoder, **kwargs)

    def deconstruct(self) -> Any:
        """Appear to migrations as plain JSON, so that they do not depend on today's classes."""
        name, _, args, kwargs = super().deconstruct()
        del kwargs["encoder"]
        return name, "django.db.models.JSONField", args, kwargs

    def clone(self) -> Any:
        return models.JSONField(**self.deconstruct()[3])

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else self._decoder.decode(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return msgspec.to_builtins(self.value_from_object(obj))


class SealedJSONField(models.Field):  # type: ignore[type-arg]
    """A JSON field that is encrypted if it holds a secret, or always with `always`.

    Values that were marked secret are still marked when they are read back.
    """

    def __init__(self, *args: Any, always: bool = False, **kwargs: Any) -> None:
        self.always = always
        super().__init__(*args, **{**kwargs, "editable": False})

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        del kwargs["editable"]
        return name, path, args, kwargs | ({"always": True} if self.always else {})

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        if value is None:
            return None
        secrets = list(_secret_paths(value, []))
        if not (secrets or self.always):
            return json.dumps(value)
        return cipher().encrypt(json.dumps([reveal(value), secrets]).encode()).decode()

    def from_db_value(self, text: str | None, *_: Any) -> Any:
        if text is None:
            return None
        if not text.startswith(SEALED_PREFIX):
            return json.loads(text)
        sealed = json.loads(cipher().decrypt(text))
        for path in sealed[1]:
            holder, last = sealed, 0
            for key in path:
                holder, last = holder[last], key
            holder[last] = Marked(holder[last], secret=True)
        return sealed[0]

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj)) or ""

    def to_python(self, value: Any) -> Any:
        return self.from_db_value(value or None) if isinstance(value, str) else value


def _secret_paths(value: Any, path: Path) -> Iterator[Path]:
    if isinstance(value, Marked):
        yield path
    elif isinstance(value, dict | list) and not is_flat(value):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _secret_paths(item, [*path, key])


@cache
def cipher() -> MultiFernet:
    secrets = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    keys = (salted_hmac("hearth.sealed", "", it, algorithm="sha256").digest() for it in secrets)
    return MultiFernet(Fernet(urlsafe_b64encode(key)) for key in keys)
