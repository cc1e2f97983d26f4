from typing import TypeAlias, TypedDict, final

from ._errors import Error, SpecWarning
from ._meter import Spent
from ._results import Event
from ._settings import Settings

VERSION: str
MOST_VALUES: int

_File: TypeAlias = tuple[str, bytes]
_Packed: TypeAlias = tuple[list[int], str, bytes]
_Data: TypeAlias = tuple[str, bytes, list[tuple[int, str, _Packed]]]
_Chunk: TypeAlias = tuple[str, bytes, bytes | None, int]
_Column: TypeAlias = tuple[str | None, int, list[_Chunk]]
_Frame: TypeAlias = tuple[list[_Column], _Column | None]

def text_of(name: str, content: bytes) -> str: ...

class _Posterior(TypedDict):
    log_likelihood: float
    looks: int
    states: list[str]
    cells: bytes

class _Answer(TypedDict):
    case: int
    name: str | None
    status: str
    text: str
    line: str
    solution: str | None
    error: Error | None
    warnings: list[SpecWarning]
    posterior: _Posterior | None

class _Solved(TypedDict):
    answers: list[_Answer]
    events: list[Event]
    idle: list[SpecWarning]
    failure: BaseException | None

@final
class Spec:
    def __new__(cls, path: str, files: dict[str, bytes | str]) -> Spec: ...
    @property
    def name(self) -> str: ...
    @property
    def problem(self) -> str: ...
    def changed(
        self,
        data: _Data | None,
        log: _File | _Frame | None,
        tables: list[tuple[str, _File]],
        consts: list[tuple[str, str]],
        spent: list[Spent],
    ) -> Spec: ...
    def reads_column(self, heading: str) -> bool: ...
    def table_names(self) -> list[str]: ...
    def idle_constants(self) -> list[str]: ...
    def solve(self, settings: Settings, is_traced: bool) -> _Solved: ...
    def why(
        self, settings: Settings, step: int | None, var: str | None, state: str | None
    ) -> tuple[str, str]: ...
    def repair(self, settings: Settings, only: list[str]) -> tuple[str, str, Error | None]: ...
    def explain(self, settings: Settings) -> tuple[str, str, Error | None, list[SpecWarning]]: ...
    def picture(self, settings: Settings, solution: str | None) -> str: ...
    def generate(self, settings: Settings) -> tuple[str, list[SpecWarning]]: ...
    def book(self, settings: Settings) -> tuple[str, list[SpecWarning]]: ...
    def report(self, settings: Settings, is_svg: bool) -> tuple[str, list[SpecWarning]]: ...
    def check(self, settings: Settings) -> tuple[int, list[SpecWarning], list[Error]]: ...
    def verify(self, settings: Settings, lines: str) -> tuple[int, int, list[Error], list[Error]]: ...
