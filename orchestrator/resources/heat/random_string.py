import string
from collections.abc import Mapping
from typing import Any

from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known, secret

from ..base import Instance, Phase, Properties, ResourceType, Seen, Target
from ..schema import Integer, List, Map, String

CLASSES = {
    "lettersdigits": string.ascii_letters + string.digits,
    "letters": string.ascii_letters,
    "lowercase": string.ascii_lowercase,
    "uppercase": string.ascii_uppercase,
    "digits": string.digits,
    "hexdigits": string.digits + "ABCDEF",
    "octdigits": string.octdigits,
}
_AT_LEAST = Integer("How many must appear.", default=1, min=1, max=512)


class RandomString(ResourceType):
    """A secret string, made once."""

    name = "OS::Heat::RandomString"
    properties = {
        "length": Integer("How many characters.", default=32, min=1, max=512),
        "sequence": String("One class.", choices=tuple(CLASSES), successor="character_classes"),
        "character_classes": List(
            "Named sets to draw from; letters and digits if left out.",
            implied=[{"class": "lettersdigits", "min": 1}],
            empty_is_a_value=True,
            of=Map(
                fields={
                    "class": String(choices=tuple(CLASSES), default="lettersdigits"),
                    "min": _AT_LEAST,
                }
            ),
        ),
        "character_sequences": List(
            "Further characters to draw from.",
            of=Map(fields={"sequence": String(required=True), "min": _AT_LEAST}),
        ),
        "salt": String("Change it to get a new string."),
    }
    attributes = {"value": "The string."}
    portable = {"value": "value"}

    def validate(self, properties: Properties) -> None:
        if not is_known(properties):
            return
        pools = _pools(properties)
        if not pools or not all(characters for characters, _ in pools):
            raise Unacceptable("There are no characters to draw from.", "Name a class or some.")
        if (least := sum(count for _, count in pools)) > properties["length"]:
            what = f"The minimums add up to {least}, more than the length."
            raise Unacceptable(what, "Raise 'length' or lower a 'min'.", at="length")

    def create(self, target: Target) -> Seen:
        pools, random = _pools(target.properties), target.random
        drawn = [each for pool, count in pools for each in random.choices(pool, k=count)]
        everything = sorted({each for pool, _ in pools for each in pool})
        drawn += random.choices(everything, k=target.properties["length"] - len(drawn))
        random.shuffle(drawn)
        return Seen(id=target.name, attributes={"value": secret("".join(drawn))})

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        # Guests already have the old value, so a new one will not do.
        if not isinstance(data.get("value"), str):
            return Seen(Phase.FAILED, detail="The data to adopt lacks its 'value'.")
        return super().adopt(target, data)

    def reference(self, me: Instance) -> Any:
        return self.read(me, "value")


def _pools(properties: Properties) -> list[tuple[str, int]]:
    """Each set of characters, with the number that must come from it."""
    classes = properties.get("character_classes")
    if "sequence" in properties:
        classes = [*(classes or []), {"class": properties["sequence"], "min": 1}]
    elif classes is None:
        classes = [{"class": "lettersdigits", "min": 1}]
    return [(CLASSES[each["class"]], each["min"]) for each in classes] + [
        (each["sequence"], each["min"]) for each in properties.get("character_sequences", [])
    ]
