"""Python source as a list of statements, from any thread."""

import ast
import threading

# CPython 3.11 keeps one depth counter for all threads, and raises SystemError if a
# garbage collection lets a second parse start during the first (gh-106905).
_PARSER = threading.Lock()


def statements(source: str) -> list[ast.stmt]:
    with _PARSER:
        return ast.parse(source).body
