"""What a seed's stack holds, and the edits that its updates make."""

import json
from dataclasses import dataclass, field

from orchestrator.language.bundle import Source

from .templates import Template

SETTINGS = {
    "word": ["a", "b", "parameter", "parameter", "attribute", "attribute"],
    "follows": [False, True],
    "is_optional": [False, False, False, False, True],
    "replaces": [False, True],
    "seconds": [0, 0, 1, 3],
    "fails": [False, True],
    "flavor": ["m1.tiny", "m1.small"],
    "has_port": [False, True],
    "has_volume": [False, False, True],
    "has_address": [False, True],
    "is_zoned": [False, True],
    "size": [0, 1, 1, 2, 2, 2, 3],
    "batch": [None, 1, 1, 2],
    "in_service": [0, 1, 3],
    "pause": [0, 0, 2],
    "removed": [[], [], [], ["0"], ["1"]],
    "cooldown": [0, 0, 5],
    "file": ["a", "a", "a", "b"],
}
CLOUDLESS = ["test", "test", "test", "test", "value", "secret", "handle"]
IN_CLOUD = ["server", "server", "server", "port", "volume"]
NESTING = ["child", "child", "numbered", "numbered", "scaled", "scaled", "scaled", "chain"]
LAUNCHED = ["aws", "instances"]
HEAVIEST = 9
HOOKS = [
    {"hooks": ["pre-update", "post-update"]},
    {"hooks": ["pre-create", "pre-update", "post-create"]},
    {"restricted_actions": "replace"},
    {"restricted_actions": "update"},
]


@dataclass
class Part:
    """A resource with its companions. A group contains one part, and a child stack several."""

    number: int
    name: str
    kind: str
    settings: dict
    depth: int
    inside: list["Part"] = field(default_factory=list)

    def __getattr__(self, name):
        return self.settings[name]

    @property
    def weight(self):
        """Roughly, how long it takes to simulate."""
        own = 4 if self.kind in ("server", *LAUNCHED) else 2 if self.kind in IN_CLOUD else 1
        return (sum(it.weight for it in self.inside) or own) * (self.size if self.is_group else 1)

    @property
    def is_group(self):
        return self.kind in NESTING + LAUNCHED and self.kind != "child"


class Design:
    """A random stack design. It is kept small: resources cost time, while faults find the bugs."""

    first_address = 100

    def __init__(self, random):
        self._random, self._names = random, 0
        self._cloud_left = random.choice([0, 1, 1, 1, 2])
        self.parts = [self._part(0) for _ in range(random.choice([1, 2, 2, 3]))]
        self.values = {"word": "a", "extra": True, "broken": random.random() < 0.2}
        self.registry = {}
        self._limit_size()

    def _part(self, depth, *, is_member=False):
        pick, self._names = self._random.choice, self._names + 1
        kinds = CLOUDLESS
        if self._random.random() < (0.55, 0.3, 0.15, 0)[depth]:
            kinds = NESTING + LAUNCHED * (self._cloud_left > 0 and not is_member)
        elif self._cloud_left and self._random.random() < 0.7:
            kinds = IN_CLOUD
        kind = "child" if is_member and "child" in kinds else pick(kinds)
        self._cloud_left -= kind in IN_CLOUD + LAUNCHED
        settings = {name: pick(values) for name, values in SETTINGS.items()}
        part = Part(self._names, f"{kind}{self._names}", kind, settings, depth)
        if kind == "child":
            part.inside = [self._part(depth + 1) for _ in range(pick([1, 2]))]
        elif kind in NESTING:
            part.inside = [self._part(depth + 1, is_member=True)]
        return part

    def edit(self):
        random, pick = self._random, self._random.choice
        self.values = {"word": pick("ab"), "extra": pick([True, True, False])}
        self.values["broken"] = random.random() < 0.35
        siblings = pick([self.parts, *(it.inside for it in self._all() if it.kind == "child")])
        part, change = pick(siblings), random.random()
        if change < 0.12 and len(siblings) > 1:
            siblings.remove(part)
        elif change < 0.2:
            siblings.insert(pick([0, len(siblings)]), self._part(part.depth))
        elif change < 0.28:  # another type under the same name
            other = self._part(part.depth)
            other.name, siblings[siblings.index(part)] = part.name, other
        else:
            for each in random.choices(list(self._all()), k=2):
                redrawn = random.sample(list(SETTINGS), 7)
                each.settings |= {name: pick(SETTINGS[name]) for name in redrawn}
        rule, self.registry = pick([pick(HOOKS), {"*": pick(HOOKS)}]), {}
        if random.random() < 0.15:
            self.registry = {pick(self.parts).name: rule}
        self._limit_size()

    def _limit_size(self):
        for part in self._all():
            while part.size > 1 and sum(it.weight for it in self.parts) > HEAVIEST:
                part.settings["size"] -= 1

    def mend(self):
        """Remove everything from the design that could make an update fail."""
        self.values["broken"], self.registry = False, {}
        self.drop_removal_policies()  # as in Heat, one may match the member that the update makes

    def drop_removal_policies(self):
        for part in self._all():
            part.settings["removed"] = []

    def _all(self, parts=None):
        for part in self.parts if parts is None else parts:
            yield part
            yield from self._all(part.inside)

    def source(self):
        files = {"env.yaml": json.dumps({"resource_registry": {"resources": self.registry}})}
        Template(files, first_address=self.first_address).write("main.yaml", self.parts)
        return Source("main.yaml", files, ["env.yaml"], dict(self.values))


class OneServerDesign(Design):
    """Starts as one server, so that the stacks of a project have a listing to share."""

    def __init__(self, random):
        super().__init__(random)
        self.parts, self._cloud_left = [self._part(3)], 0
        self.parts[0].kind = "server"


class ServedDesign(Design):
    """One group, whose members are servers or templates that hold one, and maybe a lone server."""

    def __init__(self, random):
        self._random, self.registry = random, {}
        self.values = {"word": "a", "extra": True, "broken": False}
        member = self._plain("server", word="parameter")
        if random.random() < 0.6:
            member = self._plain("child", member, word="parameter")
        self.is_scaled = random.random() < 0.7
        kind, size = "scaled" if self.is_scaled else "numbered", random.choice([2, 3])
        self.group = self._plain(kind, member, size=size, replaces=True, removed=[])
        self.parts = [self.group]
        if self.is_scaled:
            self.parts.append(self._plain("shrink", group=self.group.name))
        if random.random() < 0.25:
            self.parts.append(self._plain("server", word="a"))

    def _plain(self, kind, *inside, **given):
        settings = {name: self._random.choice(values) for name, values in SETTINGS.items()}
        return Part(0, kind, kind, settings | {"is_optional": False} | given, 0, list(inside))

    def change_members(self):
        self.values["word"] += "b"

    def resize(self, size):
        self.group.settings |= {"size": size, "removed": self._random.choice(SETTINGS["removed"])}

    def policy_for(self, step):
        return f"{self.group.name}_policy" if step > 0 else "shrink"
