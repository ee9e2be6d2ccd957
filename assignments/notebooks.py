"""From an assignment's Markdown source to nbgrader's two notebooks."""

import ast
import copy
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from jupytext.myst import MystMetadataParsingError
from nbformat import NotebookNode
from nbgrader import preprocessors

from assignments.errors import CourseError
from assignments.syntax import statements

HERE = Path(__file__).parent
SOURCE, RELEASE = HERE / "source", HERE / "release"

# What a cell of each kind says in the source, beside its kind and name.
KINDS = {"answer": set(), "check": {"points"}, "written": {"points", "title"}}
REGIONS = {"answer": "SOLUTION", "check": "HIDDEN TESTS"}
TO_RELEASE = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)


@dataclass(frozen=True)
class Part:
    """A cell that the student fills in, or a check of one."""

    kind: str
    name: str
    points: float
    title: str
    source: str


@dataclass(frozen=True)
class Assignment:
    """`master` has the solutions and hidden tests, and `released` has neither."""

    name: str
    master: NotebookNode
    released: NotebookNode
    parts: tuple[Part, ...]

    @property
    def title(self) -> str:
        return self.master.cells[0].source.splitlines()[0].lstrip("# ")

    def of_kind(self, *kinds: str) -> list[Part]:
        return [part for part in self.parts if part.kind in kinds]

    @property
    def marked(self) -> list[Part]:
        return self.of_kind("check", "written")

    @property
    def answer_names(self) -> list[str]:
        """The functions and classes that the student is asked to write."""
        stubs = [cell for cell in self.released.cells if cell.cell_type == "code"]
        return [
            node.name
            for cell in stubs
            if cell.metadata.nbgrader.solution
            for node in statements(cell.source)
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        ]


def names() -> list[str]:
    return sorted(path.stem for path in SOURCE.glob("*.md"))


def load(path: Path) -> Assignment:
    """Read a source, put the shared header and the points after its first cell."""
    try:
        master = _read(path)
        master.cells[1:1] = _read(HERE / "header.md").cells
        parts = [_part(cell) for cell in master.cells]
        master.cells.insert(1, _points_table([part for part in parts if part]))
        parts.insert(1, None)
        for index, (cell, part) in enumerate(zip(master.cells, parts, strict=True)):
            cell.id = part.name if part else f"given-{index}"
            cell.metadata = {"nbgrader": _nbgrader_metadata(cell.id, part)}
        ids = [cell.id for cell in master.cells]
        if repeated := {name for name in ids if ids.count(name) > 1}:
            raise ValueError(f"two cells are named {repeated.pop()}")
        master.metadata = {"kernelspec": master.metadata.kernelspec}
        master.nbformat_minor = 5
        released = copy.deepcopy(master)
        for step in TO_RELEASE:
            released, _ = step().preprocess(released, {})
            for cell in released.cells:
                cell.source = cell.source.rstrip()
    except (ValueError, RuntimeError, SyntaxError, MystMetadataParsingError) as error:
        raise CourseError(f"{path}: {error}") from error
    return Assignment(path.stem, master, released, tuple(filter(None, parts)))


def load_all() -> list[Assignment]:
    return [load(SOURCE / f"{name}.md") for name in names()]


def save(notebook: NotebookNode, name: str, folder: Path) -> Path:
    """Write a notebook where nbgrader expects it. An edited copy is moved aside."""
    path = folder / name / f"{name}.ipynb"
    record = path.with_name(".checksum")
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        found = _checksum(path)
        if not record.exists() or record.read_text() != found:
            kept = path.replace(path.with_stem(f"{name}-edited-{found}"))
            print(f"{path} had been edited, and is kept as {kept.name}")
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8")
    record.write_text(_checksum(path))
    return path


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:8]


def _read(path: Path) -> NotebookNode:
    notebook = jupytext.reads(path.read_text("utf-8-sig"), "md:myst")
    if "kernelspec" not in notebook.metadata or not notebook.cells:
        raise ValueError("a source needs front matter with a kernelspec, and a title")
    return notebook


def _part(cell: NotebookNode) -> Part | None:
    """A slip here would publish a solution, so nothing unexpected is let through."""
    options = dict(cell.metadata)
    kind = next((kind for kind in KINDS if kind in options), None)
    marks = re.findall(r"\b(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS)\b", cell.source)
    if '{"written"' in cell.source:
        raise ValueError(
            '+++ {"written": ...} must start a line, outside any other cell'
        )
    if kind is None and not options and not marks:
        return None
    if kind is None or set(options) != {kind, *KINDS[kind]}:
        wanted = "; ".join(", ".join([k, *sorted(more)]) for k, more in KINDS.items())
        raise ValueError(
            f"the cell that begins {cell.source[:30]!r} has the options "
            f"{sorted(options)}, and needs one of these sets: {wanted}"
        )
    name, points = str(options[kind]), options.get("points", 0)
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,63}", name):
        raise ValueError(f"{name!r} is not a name of small letters, digits and hyphens")
    if kind != "answer" and not (type(points) in (int, float) and 0 < points < 1e6):
        raise ValueError(f"the points of {name} must be a positive number")
    if kind in REGIONS:
        pair = [f"BEGIN {REGIONS[kind]}", f"END {REGIONS[kind]}"]
        if not marks or marks != pair * (len(marks) // 2):
            raise ValueError(f"{name} needs the lines # {pair[0]} and # {pair[1]}")
    title = _promise(name, cell.source) if kind == "check" else options.get("title", "")
    return Part(kind, name, points, title, cell.source)


def _promise(name: str, source: str) -> str:
    """The docstring of the visible check, which says what earns the points."""
    for node in statements(source.partition("BEGIN HIDDEN TESTS")[0]):
        if isinstance(node, ast.FunctionDef) and (text := ast.get_docstring(node)):
            return " ".join(text.split())
    raise ValueError(f"{name} needs a visible check with a docstring")


def _nbgrader_metadata(name: str, part: Part | None) -> dict[str, Any]:
    solution = part is not None and part.kind != "check"
    points = {"points": part.points} if part and part.points else {}
    return {
        "schema_version": 3,
        "grade_id": name,
        "grade": bool(points),
        "solution": solution,
        "locked": not solution,
        "task": False,
        **points,
    }


def _points_table(parts: list[Part]) -> NotebookNode:
    markers = {"check": "tests", "written": "instructor"}
    rows = [
        f"| {part.title} | {markers[part.kind]} | {part.points:g} |"
        for part in parts
        if part.points
    ]
    total = f"| **Total** | | **{sum(part.points for part in parts):g}** |"
    head = [
        "## Points",
        "",
        "| What earns them | Marked by | Points |",
        "|---|---|--:|",
    ]
    return nbformat.v4.new_markdown_cell("\n".join([*head, *rows, total]))
