"""What every call on a spec does before and after its own work."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

from ._data import Conversion, data_file, expressions
from ._errors import LimitError, SpecWarning
from ._log import log_tables
from ._meter import Cut, Meter, Spent
from ._settings import Settings, Shared
from ._tables import table_files

if TYPE_CHECKING:
    from ._native import Spec, _Data, _File, _Frame

_CHANGES = ("data", "log", "tables", "consts")


@dataclass(eq=False, repr=False)
class Variant:
    """A spec with one call's `data`, `log`, `tables` and `consts`. Its answers keep it, to draw their pictures."""

    base: Spec
    data: _Data | None
    log: list[_File | _Frame] | None
    tables: list[tuple[str, _File]]
    consts: list[tuple[str, str]]
    spent: list[Spent]
    """What the conversion took for each case. The last holds for all later cases too."""

    @cached_property
    def native(self) -> Spec:
        changes = self.data, self.log, self.tables, self.consts
        return (
            self.base.changed(*changes, self.spent)
            if any(changes) or self.log is not None or self.spent[0].is_cut
            else self.base
        )

    def whole(self, case: int | None) -> Spec:
        """For a call that has no `unknown` to answer with. Without a number, all the cases must have their data."""
        chosen = self.spent if case is None else [self.spent[min(case, len(self.spent)) - 1]]
        if any(spent.is_cut for spent in chosen):
            raise LimitError(
                "a limit was reached while the data was converted", "raise --time-limit or --max-memory"
            )
        return self.native

    def __reduce__(self) -> tuple[type[Variant], tuple[object, ...]]:
        return Variant, (self.base, self.data, self.log, self.tables, self.consts, self.spent)


@dataclass
class Call:
    variant: Variant
    settings: Settings
    warnings: list[SpecWarning] = field(default_factory=list)

    @property
    def spec(self) -> Spec:
        return self.variant.whole(self.settings.case)


@contextmanager
def calling(spec: Spec, shared: Mapping[str, object], **own: object) -> Iterator[Call]:
    """For a method of `Spec`, whose caller gets the warnings."""
    for keyword in shared.keys() - Shared.__optional_keys__:
        known = [*own, *Shared.__annotations__]
        near = get_close_matches(keyword, known, n=1)
        advice = f"did you mean `{near[0]}`?" if near else f"it takes {', '.join(known)}"
        raise TypeError(f"this call has no keyword `{keyword}`; {advice}")
    settings = Settings({name: value for name, value in {**shared, **own}.items() if name not in _CHANGES})
    variant = _converted(spec, settings, *map(shared.get, _CHANGES))
    call = Call(variant, settings)
    try:
        yield call
        for name in variant.native.idle_constants():
            help = "it overrides a constant of the rules or of `data`, and no case has one of this name"
            call.warnings.append(SpecWarning(f"consts[{name!r}] has no effect", help))
    finally:
        for warning in call.warnings:
            # Above this are `contextlib`, the method and its caller.
            warnings.warn(warning, stacklevel=4)


def _converted(
    spec: Spec, settings: Settings, data: object, log: object, tables: object, consts: object
) -> Variant:
    shared = Conversion(
        Meter(settings.time_limit, settings.max_memory, settings.stop), tables=spec.table_names()
    )
    # If a limit stops the conversion, an empty log still makes the case of a spec that has none.
    variant = Variant(spec, None, None if log is None else [("<log>", b"")], [], [], [])
    with suppress(Cut):
        if consts is not None:
            variant.consts = expressions(consts, shared)
        if tables is not None:
            variant.tables = table_files(tables, shared.meter)
        if log is not None:
            variant.log = log_tables(log, spec.reads_column, shared.meter)
    if data is None:
        variant.spent = [shared.meter.spent()]
    else:
        variant.data, variant.spent = data_file(data, shared, spec.problem in ("constraints", "model"))
    return variant
