"""A declarative constraint solver: what is possible, in how many ways, how likely, which way is best, and why.

`load` a spec, and call its `solve`.
"""

from ._answer import Answer, Answers
from ._errors import Error, LimitError, SpecError, SpecWarning
from ._follower import Follower
from ._native import VERSION
from ._results import Event, Picture, Reason, Repair, Report, Verification, Walkthrough
from ._settings import Progress
from ._spec import Spec, load, loads

__version__ = VERSION
__all__ = [
    "Answer",
    "Answers",
    "Error",
    "Event",
    "Follower",
    "LimitError",
    "Picture",
    "Progress",
    "Reason",
    "Repair",
    "Report",
    "Spec",
    "SpecError",
    "SpecWarning",
    "Verification",
    "Walkthrough",
    "load",
    "loads",
]
