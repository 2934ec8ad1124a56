"""Checking every sentence that a coach says."""

import re


def claim(pattern):
    """Mark a method of a `Claims` as the check of the words that match this pattern.

    The method is given the pattern's groups, and asserts that the words are true.
    """

    def mark(method):
        method.pattern = re.compile(pattern)
        return method

    return mark


class Claims:
    """All that a coach may say about something, with a check for each."""

    def check(self, *texts):
        """The texts must be made of claims alone, and each claim must be true."""
        methods = [getattr(self, name) for name in dir(type(self))]
        checks = [method for method in methods if hasattr(method, "pattern")]

        rest = " ".join(texts).strip()
        while rest:
            matching = [check for check in checks if check.pattern.match(rest)]
            assert matching, f"nothing checks {rest!r}"
            match = matching[0].pattern.match(rest)
            matching[0](*match.groups())
            rest = rest[match.end() :].lstrip()
