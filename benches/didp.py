"""The cases of benches/models, solved by DIDPPy: `didp.py CASE SOLVER` prints the best cost.

As in the engine's models, there are no dual bounds and no resource variables.
"""

import argparse
from collections.abc import Callable

import didppy as dp

SOLVERS = [
    "BreadthFirstSearch",
    "CAASDy",
    "CABS",
    "ACPS",
    "APPS",
    "CBFS",
    "DFBB",
    "ForwardRecursion",
]


def hanoi() -> dp.Model:
    """Twelve discs, from the first of three pegs to the last."""
    model = dp.Model()
    peg = [model.add_int_var(target=0) for _ in range(12)]
    for disc, here in enumerate(peg):
        for to in range(3):
            clear = [test for smaller in peg[:disc] for test in (smaller != here, smaller != to)]
            model.add_transition(
                dp.Transition(
                    name=f"move {disc} {to}",
                    cost=1 + dp.IntExpr.state_cost(),
                    effects=[(here, to)],
                    preconditions=[here != to, *clear],
                )
            )
    model.add_base_case([here == 2 for here in peg])
    return model


def eight_puzzle() -> dp.Model:
    """One of the two positions that are 31 moves from the goal."""
    model = dp.Model()
    tile = [model.add_int_var(target=number) for number in (8, 6, 7, 2, 5, 4, 3, 0, 1)]
    for hole in range(9):
        for source in range(9):
            if abs(hole // 3 - source // 3) + abs(hole % 3 - source % 3) == 1:
                model.add_transition(
                    dp.Transition(
                        name=f"slide {source} {hole}",
                        cost=1 + dp.IntExpr.state_cost(),
                        effects=[(tile[hole], tile[source]), (tile[source], 0)],
                        preconditions=[tile[hole] == 0],
                    )
                )
    model.add_base_case([here == (place + 1) % 9 for place, here in enumerate(tile)])
    return model


def knapsack() -> dp.Model:
    """200 items from a Lehmer generator, and a capacity of 10,000."""
    items, capacity = 200, 10_000
    drawn = [pow(48271, index + 1, 2**31 - 1) for index in range(2 * items)]
    model = dp.Model(maximize=True)
    item = model.add_element_var(object_type=model.add_object_type(number=items + 1), target=0)
    load = model.add_int_var(target=0)
    weight = model.add_int_table([number % 200 + 1 for number in drawn[:items]])
    value = model.add_int_table([number % 1000 + 1 for number in drawn[items:]])
    model.add_transition(
        dp.Transition(
            name="take",
            cost=value[item] + dp.IntExpr.state_cost(),
            effects=[(item, item + 1), (load, load + weight[item])],
            preconditions=[load + weight[item] <= capacity],
        )
    )
    model.add_transition(
        dp.Transition(name="leave", cost=dp.IntExpr.state_cost(), effects=[(item, item + 1)])
    )
    model.add_base_case([item == items])
    return model


CASES: dict[str, Callable[[], dp.Model]] = {
    "hanoi": hanoi,
    "eight-puzzle": eight_puzzle,
    "knapsack": knapsack,
}


def main() -> None:
    """Solves one case, and fails unless the cost is proved to be the best."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("solver", choices=SOLVERS)
    arguments = parser.parse_args()
    # Where moves can be undone, a solver that forgets earlier layers would meet their states again.
    is_layered = arguments.solver in ("BreadthFirstSearch", "CABS")
    options = {"keep_all_layers": arguments.case != "knapsack"} if is_layered else {}
    solution = getattr(dp, arguments.solver)(CASES[arguments.case](), quiet=True, **options).search()
    if not solution.is_optimal:
        raise SystemExit(f"{arguments.solver} did not prove its cost of {solution.cost} to be the best")
    print(solution.cost)


if __name__ == "__main__":
    main()
