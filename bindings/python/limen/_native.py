"""Calling the C ABI: handles, options, errors, warnings and signals."""

import ctypes
import numbers
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_PACKAGE = Path(__file__).parent
_FILES = {"win32": "limen.dll", "darwin": "liblimen.dylib"}
_library = ctypes.CDLL(str(_PACKAGE / _FILES.get(sys.platform, "liblimen.so")))
_library.limen_context_new.restype = ctypes.c_void_p
for _function in (_library.limen_version, _library.limen_context_error, _library.limen_context_warning):
    _function.restype = ctypes.c_char_p

_Progress = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_double, ctypes.c_void_p)
_ERRORS: dict[int, type[BaseException]] = {
    1: ValueError,
    2: ValueError,
    3: OSError,
    4: ValueError,
    5: MemoryError,
    6: KeyboardInterrupt,
}
# On Windows, `Signals` also has the console's events.
_SIGNALS = tuple(map(int, signal.valid_signals().intersection(signal.Signals)))
_SETTINGS = ("seed", "threads", "memory_mb")


class LimenWarning(UserWarning):
    """A warning that a model or a metric may be unreliable."""


class Handle(ctypes.c_void_p):
    """A C object, which is freed with its last reference. `kind` is as in the name of its `_free`."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._free = getattr(_library, f"limen_{kind}_free")

    def __del__(self) -> None:
        self._free(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError("limen's predictions cannot be pickled; keep their `report`, or `show()` their rows")


class Context:
    """Makes calls under one seed, number of threads and memory limit. It serves one thread."""

    def __init__(self, **settings: Any) -> None:
        self._handle = Handle("context")
        self._handle.value = _library.limen_context_new()
        if settings:
            self.call("set", format_options(settings), None)

    def call(self, name: str, *arguments: Any) -> None:
        """Calls `limen_<name>`. Strings go as UTF-8, integers as size_t, and arrays as their address."""
        status = getattr(_library, f"limen_{name}")(self._handle, *map(_to_c, arguments))
        if status != 0:
            raise _ERRORS.get(status, RuntimeError)(_library.limen_context_error(self._handle).decode())
        found: list[str] = []
        while warning := _library.limen_context_warning(self._handle, ctypes.c_size_t(len(found))):
            found.append(warning.decode())
        for message in found:
            warnings.warn(message, LimenWarning, stacklevel=_depth_of_user())

    def make(self, kind: str, name: str, *arguments: Any) -> Handle:
        """For a function whose last argument receives a handle."""
        made = Handle(kind)
        with self._interruptible():
            self.call(name, *arguments, ctypes.byref(made))
        return made

    def run(self, kind: str, name: str, *arguments: Any) -> tuple[Handle, Handle]:
        """For a function whose last arguments receive a handle and a report."""
        made = Handle(kind)
        return made, self.make("report", name, *arguments, ctypes.byref(made))

    def copy(self, dtype: type, shape: int | tuple[int, int], name: str, *arguments: Any) -> Array:
        """For a function whose last arguments are a buffer and its length."""
        out: Array = np.empty(shape, dtype)
        self.call(name, *arguments, out, out.size)
        return out

    def sizes(self, count: int, name: str, *arguments: Any) -> list[int]:
        """For a function whose last `count` arguments each receive a size."""
        out = [ctypes.c_size_t() for _ in range(count)]
        self.call(name, *arguments, *map(ctypes.byref, out))
        return [size.value for size in out]

    def text(self, name: str, *arguments: Any) -> str | None:
        out = ctypes.c_char_p()
        self.call(name, *arguments, ctypes.byref(out))
        return None if out.value is None else out.value.decode()

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Signal handlers run inside the callback, where ctypes would lose what they raise. So that is kept, cancels
        the call, and is raised after it."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        handlers = {number: handler for number in _SIGNALS if callable(handler := signal.getsignal(number))}
        raised: list[BaseException] = []
        is_running = True

        def keep_what_is_raised(number: int, frame: FrameType | None) -> None:
            try:
                handlers[number](number, frame)
            except BaseException as error:
                if not is_running:
                    raise
                raised.append(error)

        callback = _Progress(lambda _done, _data: len(raised))
        try:
            for number in handlers:
                signal.signal(number, keep_what_is_raised)
            self.call("context_set_progress", callback, None)
            yield
        finally:
            is_running = False
            self.call("context_set_progress", None, None)
            for number, handler in handlers.items():
                # A handler may have put another in its own place.
                if signal.getsignal(number) is keep_what_is_raised:
                    signal.signal(number, handler)
            if raised:
                raise raised[0] from None


def version() -> str:
    return str(_library.limen_version().decode())


def seed_of(seed: Any, random_state: Any) -> Any:
    """`random_state` takes precedence, as that is what scikit-learn sets in the estimators that it wraps."""
    if random_state is None:
        return seed
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4), "little")
    if isinstance(random_state, numbers.Integral) and 0 <= int(random_state) <= 2**53:
        return int(random_state)
    raise ValueError(
        f"`random_state` is {random_state!r}; give None, an integer from 0 to 2**53, a RandomState or a Generator"
    )


def context_for(options: Mapping[str, Any]) -> tuple[Context, str]:
    """Divides keyword arguments into a context's settings and a verb's options."""
    options = dict(options)
    options["seed"] = seed_of(options.get("seed"), options.pop("random_state", None))
    context = Context(**{name: value for name, value in options.items() if name in _SETTINGS})
    return context, format_options({name: value for name, value in options.items() if name not in _SETTINGS})


def format_options(options: Mapping[str, Any]) -> str:
    """Keyword arguments as limen's options. Those that are None are left out."""
    for name in options:
        if not name.isidentifier():
            raise TypeError(f"there is no option {name!r}")
    return " ".join(f"{name}={_spell_value(value)}" for name, value in options.items() if value is not None)


def _spell_value(value: Any) -> str:
    if isinstance(value, bool | np.bool_ | numbers.Integral):
        return str(value)
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, str | os.PathLike):
        return '"' + os.fsdecode(value).replace('"', '""') + '"'
    if hasattr(value, "reindex") and hasattr(value, "columns"):
        # A matrix of costs, whose index and columns are the classes.
        if set(value.index) != set(value.columns):
            raise ValueError("a frame of costs needs the classes as both its index and its columns")
        return _spell_value([*map(str, value.index), *value.reindex(columns=value.index).to_numpy().ravel()])
    if isinstance(value, list | tuple | range | np.ndarray) or hasattr(value, "tolist"):
        if (shape := np.shape(np.asarray(value, dtype=object))) and len(shape) == 2 and shape[0] == shape[1]:
            value = np.ravel(value)
        return "[" + ", ".join(map(_spell_value, value)) + "]"
    raise TypeError(f"an option is a number, a string, a path or a list, not {type(value).__name__}")


def strings(texts: Sequence[str]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(texts))(*map(_encode, texts))


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return text.encode()


def _to_c(argument: Any) -> Any:
    if isinstance(argument, str):
        return _encode(argument)
    if isinstance(argument, int):
        return ctypes.c_size_t(argument)
    if isinstance(argument, np.ndarray):
        return ctypes.c_void_p(argument.ctypes.data)
    return argument


def _depth_of_user() -> int:
    frame: FrameType | None = sys._getframe(1)
    depth = 1
    while frame is not None and Path(frame.f_code.co_filename).parent == _PACKAGE:
        frame, depth = frame.f_back, depth + 1
    return depth
