"""Questions to put to any release, through its public interface alone.

A probe is a function that takes no argument and returns plain JSON. It is called in a new folder
that holds a copy of `programs/`. record_release.py stores a release's answers under the probes'
names, and the tests ask today's code again. So a probe that has been recorded must keep its name,
and must go on asking the same question.
"""

from . import commands, envs, evaluations, forward_model, server

PROBES = {
    **commands.PROBES,
    **server.PROBES,
    **envs.PROBES,
    **forward_model.PROBES,
    **evaluations.PROBES,
}
