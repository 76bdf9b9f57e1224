"""Confirms suites for DIMACS models with an outside SAT solver, and with none of tway's code.

Usage: confirm_records.py DATA RECORD.toml...

Every row must satisfy every clause, and CaDiCaL must refute every tuple that no row has.
"""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from pysat.formula import CNF
from pysat.solvers import Solver


def ones(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class Record:
    """A suite whose rows are bit sets over the literals that need coverage."""

    def __init__(self, data: Path, note: Path) -> None:
        fields = tomllib.loads(note.read_text())
        formula = CNF(from_file=str(data / f"{fields['model']}.cnf"))
        marks = [comment.split()[1] for comment in formula.comments if len(comment.split()) > 1]
        auxiliary = {int(mark[:-1]) for mark in marks if mark.endswith("$") and "--features" in fields["command"]}
        lines = note.with_suffix(".tsv").read_text().splitlines()[1:]
        rows = [{var if cell == "1" else -var for var, cell in enumerate(line.split("\t"), 1)} for line in lines]
        if len(rows) != fields["rows"] or any(row.isdisjoint(clause) for row in rows for clause in formula.clauses):
            sys.exit(f"{note}: a row is invalid, or the rows are not as many as stated")
        variables = [var for var in range(1, len(rows[0]) + 1) if var not in auxiliary]
        self.note = note
        self.strength: int = fields["strength"]
        self.literals = [sign * var for var in variables for sign in (1, -1)]
        self.rows = [sum(1 << bit for bit, literal in enumerate(self.literals) if literal in row) for row in rows]
        self.solver = Solver(name="cadical195", bootstrap_with=formula.clauses)
        self.refuted = 0
        self.partners: list[int] = []

    def confirm_after(self, prefix: list[int], rows: list[int], candidates: int) -> int:
        """Checks the tuples that add one of the candidates to a prefix, and returns those that some row has."""
        missing = candidates
        for row in rows:
            missing &= ~row
            if not missing:
                break
        for bit in ones(missing):
            found = [self.literals[member] for member in [*prefix, bit]]
            if self.solver.solve(assumptions=found):
                sys.exit(f"{self.note}: no row has the feasible tuple {found}")
            self.refuted += 1
        return candidates & ~missing

    def descend(self, prefix: list[int], rows: list[int], candidates: int) -> None:
        """A tuple that holds a refuted one needs no question of its own."""
        present = self.confirm_after(prefix, rows, candidates)
        if len(prefix) + 1 < self.strength:
            for bit in ones(present):
                later = present >> (bit + 1) << (bit + 1)
                holders = [row for row in rows if row >> bit & 1]
                self.descend([*prefix, bit], holders, later & self.partners[bit])

    def confirm(self) -> None:
        live = self.confirm_after([], self.rows, (1 << len(self.literals)) - 1)
        for bit in range(len(self.literals)):
            later = live >> (bit + 1) << (bit + 1) if live >> bit & 1 else 0
            self.partners.append(self.confirm_after([bit], [row for row in self.rows if row >> bit & 1], later))
        if self.strength > 2:
            for bit in ones(live):
                self.descend([bit], [row for row in self.rows if row >> bit & 1], self.partners[bit])
        print(f"{self.note.stem}: {len(self.rows)} valid rows; {self.refuted} absent tuples refuted", flush=True)


if __name__ == "__main__":
    for path in sys.argv[2:]:
        Record(Path(sys.argv[1]), Path(path)).confirm()
