"""Fresh puzzles from Simon Tatham's collection, as cases for the gallery's specs."""

import json
import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import Bench, need_program

Case = dict[str, object]
Cells = list[str | None]


def expanded(code: str, count: int) -> Cells:
    """The nth small letter stands for n empty cells."""
    cells: Cells = []
    for mark in code.replace("_", ""):
        cells += [None] * (ord(mark) - ord("a") + 1) if mark.islower() else [mark]
    return (cells + [None] * count)[:count]


def rows(cells: Sequence[object], width: int) -> list[Sequence[object]]:
    return [cells[at : at + width] for at in range(0, len(cells), width)]


def numbers(cells: Cells) -> list[int | None]:
    return [int(it) if it and it.isdigit() else None for it in cells]


def sudoku(code: str, _width: int, _height: int) -> Case:
    return {"clues": {"given": rows(numbers(expanded(code, 81)), 9)}}


def fillomino(code: str, width: int, height: int) -> Case:
    return {"w": width, "h": height, "clues": {"given": rows(numbers(expanded(code, width * height)), width)}}


def masyu(code: str, width: int, height: int) -> Case:
    pearls = [it and " WB".index(it) for it in expanded(code, width * height)]
    return {"w": width, "h": height, "clues": {"pearl": rows(pearls, width)}}


def akari(code: str, width: int, height: int) -> Case:
    cells = expanded(code, width * height)
    walls = rows([int(it is not None) for it in cells], width)
    return {"wall": walls, "clues": {"number": rows(numbers(cells), width)}}


def skyscrapers(code: str, side: int, _height: int) -> Case:
    margins, _, given = code.partition(",")
    seen = zip(("top", "bottom", "left", "right"), rows(numbers([*margins.split("/")]), side), strict=True)
    return {"n": side, "clues": {**dict(seen), "given": rows(numbers(expanded(given, side * side)), side)}}


def slitherlink(code: str, side: int, _height: int) -> Case:
    return {"n": side, "clues": {"sides": rows(numbers(expanded(code, side * side)), side)}}


GAMES: dict[str, tuple[str, Callable[[str, int, int], Case]]] = {
    "sudoku": ("solo", sudoku),
    "fillomino": ("filling", fillomino),
    "masyu": ("pearl", masyu),
    "akari": ("lightup", akari),
    "skyscrapers": ("towers", skyscrapers),
    "slitherlink": ("loopy", slitherlink),
}


def fresh(bench: Bench, spec: str, parameters: str, count: int) -> Path:
    """A data file of so many puzzles."""
    game, convert = GAMES[spec]
    program, lines = need_program(f"/usr/games/sgt-{game}", "the package sgt-puzzles"), []
    for seed in range(count):
        command = [program, "--generate", "1", f"{parameters}#bench{seed}"]
        size, code = subprocess.check_output(command, text=True).strip().split(":")
        width, height = [*map(int, re.findall(r"\d+", size)), 0][:2]
        lines.append(json.dumps(convert(code, width, height)))
    return bench.write(f"{spec}-{parameters}.jsonl", "\n".join(lines))
