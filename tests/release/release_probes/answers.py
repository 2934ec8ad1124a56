"""Turning results into answers that can be stored, and comparing two answers."""

import hashlib
import json
import math
import re
from collections import defaultdict

import numpy as np

# Clocks and libraries differ between runs, a solver may name any of several equally good moves,
# a fault may be worded in any way, and how a job knows its agents is private.
UNSTABLE_KEY = re.compile(r"seconds|^(versions|better|message|traceback|fingerprints)$")
DIGEST_LENGTH = 12


def stable(value):
    """The value as JSON would give it back, without what may differ between two right answers."""
    if isinstance(value, dict):
        return {key: stable(item) for key, item in value.items() if not UNSTABLE_KEY.search(key)}
    if isinstance(value, list | tuple):
        return [stable(item) for item in value]
    return value


def keys(value):
    """The keys alone, at every depth. Those of a list's items are merged under "[]"."""
    tree = {}
    _add_keys(tree, value)
    return tree


def _add_keys(tree, value):
    if isinstance(value, dict):
        for key, item in value.items():
            _add_keys(tree.setdefault(key, {}), item)
    elif isinstance(value, list | tuple):
        for item in value:
            if isinstance(item, dict):
                _add_keys(tree.setdefault("[]", {}), item)


def keys_and_values(result):
    """Every key of a result, and those of its values that are stable."""
    return {"keys": keys(result), "values": stable(result)}


def digest(value):
    """A short hash of JSON that is too long to store. It must hold no inexact float."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:DIGEST_LENGTH]


class Transcript:
    """A running hash, under each name, of the types and values that were noted under it."""

    def __init__(self):
        self._hashes = defaultdict(hashlib.sha256)

    def note(self, **values):
        for name, value in values.items():
            array = np.asarray(value)
            text = repr((array.dtype.name, array.tolist()))
            self._hashes[name].update(text.encode())

    def note_info(self, when, info):
        """Note each entry of an env's `info`, other than nested ones."""
        for key, value in info.items():
            if not isinstance(value, dict):
                self.note(**{f"{when} {key}": value})

    def digests(self):
        return {name: hashed.hexdigest()[:DIGEST_LENGTH] for name, hashed in self._hashes.items()}


def losses(then, now, relative=1e-4, absolute=1e-6, path=""):
    """Yield a line for each thing that `then` holds and `now` lacks, or holds differently.

    `now` may have more keys. A float may move by either tolerance.
    """
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then:
            if key in now:
                yield from losses(then[key], now[key], relative, absolute, f"{path}/{key}")
            else:
                yield f"{path}/{key} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index in range(len(then)):
            yield from losses(then[index], now[index], relative, absolute, f"{path}/{index}")
    elif not _are_equal(then, now, relative, absolute):
        yield f"{path} was {then!r}, and is {now!r}"


def _are_equal(then, now, relative, absolute):
    if isinstance(then, float) and isinstance(now, int | float):
        return math.isclose(then, now, rel_tol=relative, abs_tol=absolute)
    return then == now
