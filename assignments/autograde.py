"""Run one submission from top to bottom, and apply the instructor's checks to it."""

import ast
import contextlib
import threading
from collections import Counter
from dataclasses import dataclass, field

from IPython.core.inputtransformer2 import TransformerManager

from assignments.errors import Fault
from assignments.notebooks import Assignment, Part
from assignments.session import Limits, Session
from assignments.submissions import Cell, written_answers
from assignments.syntax import statements

# These fail a check in the ordinary way. Any other cause is shown in the status.
ORDINARY = ("error", "not answered")


@dataclass(frozen=True)
class Outcome:
    """One check's verdict. The detail of a hidden fault is for the instructor only."""

    fault: Fault | None = None
    hidden: bool = False


@dataclass
class Result:
    """`outcomes` and `writing` are by part, and are empty if nothing could be read."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    writing: dict[str, list[Cell]] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)

    @property
    def status(self) -> str:
        in_checks = [o.fault.cause for o in self.outcomes.values() if o.fault]
        causes = {f.cause for f in self.faults} | set(in_checks).difference(ORDINARY)
        return "; ".join(sorted(causes)) or "ok"


def autograde(
    cells: list[Cell],
    assignment: Assignment,
    limits: Limits,
    cancelled: threading.Event,
) -> Result:
    result = Result(writing=written_answers(cells, assignment))
    result.faults += _changed_cells(cells, assignment)
    given, skipped = _instructors_code(assignment)
    checks = {check.name: check for check in assignment.of_kind("check")}
    session = Session(limits, assignment.answer_names, cancelled)
    with contextlib.closing(session):
        for role in "given", "student":
            if fault := session.run(role, given):
                return Result(faults=[Fault("grader error", f"set-up: {fault.detail}")])
        for index, cell in enumerate(cells):
            if cell.is_code and (fault := _run_cell(session, cell, skipped)):
                cause = "cell error" if fault.cause == "error" else fault.cause
                result.faults.append(Fault(cause, f"cell {index + 1}: {fault.detail}"))
            if cell.name in checks:
                _attempt(session, checks[cell.name], result.outcomes)
        # A check's cell may be missing, or its answer may have been mended below it.
        for check in checks.values():
            _attempt(session, check, result.outcomes)
    return result


def _run_cell(session: Session, cell: Cell, skipped: set[str]) -> Fault | None:
    """One statement at a time, so that a bad one does not take its neighbours along."""
    try:
        body = statements(TransformerManager().transform_cell(cell.source))
        pieces = [ast.unparse(node) for node in body]
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return Fault("error", f"{type(error).__name__}: {error}")
    found = [session.run("student", code) for code in pieces if code not in skipped]
    faults = [fault for fault in found if fault and fault.cause != "not answered"]
    return min(faults, key=lambda fault: fault.cause in ORDINARY, default=None)


def _attempt(session: Session, check: Part, outcomes: dict[str, Outcome]) -> None:
    """Run a check, unless it has already passed or has already met a limit."""
    earlier = outcomes.get(check.name)
    if earlier is None or (earlier.fault and earlier.fault.cause in ORDINARY):
        outcomes[check.name] = _run_check(session, check)


def _run_check(session: Session, check: Part) -> Outcome:
    visible, _, rest = check.source.partition("BEGIN HIDDEN TESTS")
    for code, hidden in (visible, False), (f"#{rest}", True):
        if fault := session.run("check", code):
            return Outcome(fault, hidden)
    return Outcome()


def _instructors_code(assignment: Assignment) -> tuple[str, set[str]]:
    """The given definitions, and the statements not worth running for a student.

    Those are the student's copies of the checks, and the calls that run experiments.
    """
    given, skipped = [], set()
    for cell in assignment.released.cells:
        if cell.cell_type == "code" and cell.metadata.nbgrader.locked:
            for node in statements(cell.source):
                if cell.metadata.nbgrader.grade or isinstance(node, ast.Expr):
                    skipped.add(ast.unparse(node))
                else:
                    given.append(ast.unparse(node))
    return "\n".join(given), skipped


def _changed_cells(cells: list[Cell], assignment: Assignment) -> list[Fault]:
    copies = Counter(cell.name for cell in cells)
    missing = [part.name for part in assignment.parts if copies[part.name] == 0]
    repeated = [part.name for part in assignment.parts if copies[part.name] > 1]
    return [
        Fault(cause, ", ".join(names))
        for cause, names in [("deleted cells", missing), ("duplicated cells", repeated)]
        if names
    ]
