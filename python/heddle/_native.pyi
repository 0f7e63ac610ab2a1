from collections.abc import Sequence
from typing import Any, final

version: str

@final
class Function:
    """A compiled function or kernel. Any number of threads may call it at once."""

    @property
    def name(self) -> str: ...
    @property
    def is_kernel(self) -> bool: ...
    @property
    def argument_types(self) -> list[str]: ...
    @property
    def result_types(self) -> list[str]: ...
    def __call__(
        self,
        *args: object,
        grid: int | tuple[int, ...] | None = None,
        block: int | tuple[int, ...] | None = None,
        shared_bytes: int = 0,
    ) -> Any:
        """Return None, the one result, or a tuple. Only a kernel takes the keywords."""

def compile(
    contents: bytes,
    name: str,
    target: str,
    index_bitwidth: int,
    offload: bool,
    libraries: Sequence[str],
    /,
) -> tuple[str, list[Function]]: ...
def run_command(words: Sequence[bytes], /) -> int: ...
