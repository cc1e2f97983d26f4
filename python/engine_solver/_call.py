"""What every call on a spec does before and after its own work."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

from ._data import data_file, expressions
from ._errors import SpecWarning
from ._labels import Orders
from ._log import log_table
from ._settings import Settings, Shared

if TYPE_CHECKING:
    from ._native import Spec, _Columns, _File

_CHANGES = ("data", "log", "consts")


@dataclass(eq=False, repr=False)
class Variant:
    """A spec with one call's `data`, `log` and `consts`. Its answers keep it, to draw their pictures."""

    base: Spec
    data: _File | None
    log: _File | _Columns | None
    consts: list[tuple[str, str]]

    @cached_property
    def native(self) -> Spec:
        is_changed = self.data or self.log or self.consts
        return self.base.changed(self.data, self.log, self.consts) if is_changed else self.base

    def __reduce__(self) -> tuple[type[Variant], tuple[object, ...]]:
        return Variant, (self.base, self.data, self.log, self.consts)


@dataclass
class Call:
    variant: Variant
    settings: Settings
    warnings: list[SpecWarning] = field(default_factory=list)

    @property
    def spec(self) -> Spec:
        return self.variant.native


@contextmanager
def calling(spec: Spec, shared: Mapping[str, object], **own: object) -> Iterator[Call]:
    """For a method of `Spec`, whose caller gets the warnings."""
    for keyword in shared.keys() - Shared.__optional_keys__:
        known = [*own, *Shared.__annotations__]
        near = get_close_matches(keyword, known, n=1)
        advice = f"did you mean `{near[0]}`?" if near else f"it takes {', '.join(known)}"
        raise TypeError(f"this call has no keyword `{keyword}`; {advice}")
    settings = Settings({name: value for name, value in {**shared, **own}.items() if name not in _CHANGES})
    data, log, consts = map(shared.get, _CHANGES)
    orders: Orders = {}
    overrides = [] if consts is None else expressions(consts, orders)
    variant = Variant(
        spec,
        None if data is None else data_file(data, orders),
        None if log is None else log_table(log),
        overrides,
    )
    call = Call(variant, settings)
    try:
        yield call
        for name in call.spec.idle_constants():
            help = "it overrides a constant of the rules or of `data`, and no case has one of this name"
            call.warnings.append(SpecWarning(f"consts[{name!r}] has no effect", help))
    finally:
        for warning in call.warnings:
            # Above this are `contextlib`, the method and its caller.
            warnings.warn(warning, stacklevel=4)
