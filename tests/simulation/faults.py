"""Which faults a seed meets, and when."""

from collections import Counter

RATES = {
    # For each transaction of a worker:
    "crash before a write": 0.012,
    "crash after a write": 0.012,
    "pause before a write": 0.008,
    "pause after a write": 0.008,
    "database error before a write": 0.004,
    "database error after a write": 0.004,
    "worker told to stop": 0.008,
    # For each message:
    "lost message": 0.1,
    "doubled message": 0.1,
    "late message": 0.05,
    # For each request that changes something in the cloud:
    "crash at a cloud call": 0.08,
    "pause at a cloud call": 0.05,
    "429": 0.08,
    "5xx, not carried out": 0.06,
    "5xx, carried out": 0.08,
    "timeout, not carried out": 0.04,
    "timeout, carried out": 0.08,
    "stale reads": 0.25,
    "400": 0.05,
    # For each one that makes an object:
    "timeout, lands late": 0.15,
    "pause with a request unsent": 0.08,
    # For each listing of servers:
    "listing skips servers": 0.15,
}
READS = 0.1
"""The fault rate of reads relative to writes. It is lower because reads are so many."""
FAILING = {"400", "timeout, lands late", "pause with a request unsent", "listing skips servers"}
"""The faults that may fail a resource. No other fault may change how a command ends."""


class Faults:
    def __init__(self, random, note):
        self.random, self._note, self.met = random, note, Counter()
        # Disable some faults at random, so that the seed gets further with the others.
        self._rates = {name: rate * random.choice([0, 1, 1, 2]) for name, rate in RATES.items()}

    def occurs(self, name, weight=1):
        if is_due := self.random.random() < self._rates[name] * weight:
            self.meet(name)
        return is_due

    def first_of(self, names, weight=1):
        return next((name for name in names if self.occurs(name, weight)), None)

    def meet(self, name):
        self.met[name] += 1
        self._note(f"FAULT {name}")

    def end(self, names=RATES):
        self._rates |= dict.fromkeys(names, 0)
