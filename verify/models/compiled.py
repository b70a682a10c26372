"""Numba kernels that cost nothing until they are called."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Kernel(Generic[_Arguments, _Result]):
    """A function that Numba compiles on its first call. `plain` is the function as written."""

    __qualname__: str

    def __init__(self, function: Callable[_Arguments, _Result]) -> None:
        update_wrapper(self, function)
        self.plain = function
        self._dispatcher: Any = None

    def __call__(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            result: _Result = self._compiled()(*args, **kwargs)
        except OSError:
            # Kernels do no I/O, so the cache failed (a full disk) before the kernel ran.
            self._dispatcher = self._jit(cache=False)
            result = self._dispatcher(*args, **kwargs)
        return result

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a global it does not know, so that kernels can call each other."""
        return self._compiled()._numba_type_

    def __reduce__(self) -> str:
        return self.__qualname__

    def _compiled(self) -> Any:
        if self._dispatcher is None:
            try:
                # Numba tries the folder beside the source, then the user's cache folder.
                self._dispatcher = self._jit(cache=True)
            except RuntimeError:
                self._dispatcher = self._jit(cache=False)
        return self._dispatcher

    def _jit(self, *, cache: bool) -> Any:
        import numba

        return numba.njit(self.plain, cache=cache, nogil=True, error_model="numpy")


def kernel(function: Callable[_Arguments, _Result]) -> Kernel[_Arguments, _Result]:
    """Compile a module-level function on first use, and keep the code on disk if there is room.

    Division follows NumPy: it gives inf or nan and does not raise. Keep kernels that call each
    other in one file, because Numba refreshes its cache only when the caller's file changes.
    """
    return Kernel(function)
