"""Enters allpairspy (`pip install allpairspy`) in a study: `python3 allpairs.py MODEL.json`."""

import json
import sys

from allpairspy import AllPairs

with open(sys.argv[1], encoding="utf-8") as file:
    model = json.load(file)


def is_allowed(row: list[int]) -> bool:
    """allpairspy asks about the first few values of a row."""
    return all(
        any(part["parameter"] >= len(row) or row[part["parameter"]] in part["values"] for part in clause)
        for clause in model["clauses"]
    )


values = [list(range(len(parameter["values"]))) for parameter in model["parameters"]]
for row in AllPairs(values, filter_func=is_allowed, n=model["strength"]):
    print(*row)
