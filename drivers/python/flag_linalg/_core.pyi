from collections.abc import Mapping
from typing import Any, Literal

from ._libraries import Library
from ._status import Reporting

def version() -> str: ...
def variants() -> dict[str, list[str]]: ...

class Call:
    library: Library
    batch: tuple[int, ...]
    m: int
    n: int
    rank: int
    def __init__(self, name: str, a: Any, square: bool = False) -> None: ...
    def right_side(self, b: Any, rows: int) -> tuple[int, ...]: ...
    def pivots(self, p: Any) -> None: ...
    def result(
        self,
        shape: tuple[int, ...],
        kind: Literal["scalar", "real", "index"] = "scalar",
        by_rows: bool = False,
    ) -> None: ...
    def settings(
        self,
        upper: bool = False,
        trans: int = 0,
        unit_diagonal: bool = False,
        tolerance: float | None = None,
        kl: int = 0,
        ku: int = 0,
        hermitian: bool = False,
        is_absolute: bool = False,
    ) -> None: ...
    def run(
        self, name: str, status: Reporting = None, choice: Mapping[str, object] | None = None
    ) -> list[Any]: ...
