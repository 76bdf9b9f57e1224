"""A whole generator in a page: `python3 greedy.py MODEL.json SEED` prints a suite.

Each row starts from an uncovered tuple, and then takes whichever values cover the most. Backtracking keeps it valid.
"""

import csv
import json
import random
import sys
from itertools import combinations, product

Cell = tuple[int, int]
Row = dict[int, int]

with open(sys.argv[1], encoding="utf-8") as file:
    model = json.load(file)
strength: int = model["strength"]
sizes = [len(parameter["values"]) for parameter in model["parameters"]]
random.seed(sys.argv[2])

uncovered: set[tuple[Cell, ...]] = {
    tuple(zip(columns, values, strict=True))
    for columns in combinations(range(len(sizes)), strength)
    for values in product(*(range(sizes[column]) for column in columns))
}


def is_allowed(row: Row) -> bool:
    """A clause holds if any one of its parameters has a listed value, or may yet get one."""
    return all(
        any(part["parameter"] not in row or row[part["parameter"]] in part["values"] for part in clause)
        for clause in model["clauses"]
    )


def gain(row: Row) -> int:
    return sum(cells in uncovered for cells in combinations(sorted(row.items()), strength))


def completed(row: Row) -> Row | None:
    if not is_allowed(row):
        return None
    free = [column for column in range(len(sizes)) if column not in row]
    if not free:
        return row
    choices = [row | {free[0]: value} for value in random.sample(range(sizes[free[0]]), sizes[free[0]])]
    return next(filter(None, map(completed, sorted(choices, key=gain, reverse=True))), None)


out = csv.writer(sys.stdout, delimiter="\t")
out.writerow(parameter["name"] for parameter in model["parameters"])
for cells in sorted(uncovered):
    # A tuple that has no completion is infeasible, and needs no row.
    if cells in uncovered and (row := completed(dict(cells))):
        uncovered -= set(combinations(sorted(row.items()), strength))
        out.writerow(model["parameters"][column]["values"][value] for column, value in sorted(row.items()))
