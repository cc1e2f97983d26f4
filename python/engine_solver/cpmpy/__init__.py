"""The engine as a solver for CPMpy, which `pip install 'engine-solver[cpmpy]'` brings."""

from ._solver import CPM_engine, register

__all__ = ["CPM_engine", "register"]
