"""The C API through ctypes, with enumerators by name."""

import ctypes
import re
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[1] / "include" / "inlay" / "compat"
ENUMERATORS = {
    name: int(value)
    for header in ("libcommondx.h", "libcublasdx.h")
    for name, value in re.findall(r"\b(?:COMMONDX|CUBLASDX)_(\w+) = (\d+)", (HEADERS / header).read_text())
}

Value = int | str  # a number, or an enumerator without its first word
Argument = Value | list[Value] | tuple[Value, ...] | None


def number(value: Value) -> int:
    return ENUMERATORS[value] if isinstance(value, str) else value


class Library:
    def __init__(self, path: Path) -> None:
        self.functions = ctypes.CDLL(str(path))

    def call(self, name: str, *arguments: Argument, last: object = None) -> None:
        """A tuple goes as an array, and a list as its length and an array."""
        words: list[object] = []
        for argument in arguments:
            if isinstance(argument, list):
                words.append(ctypes.c_size_t(len(argument)))
            if isinstance(argument, list | tuple):
                words.append((ctypes.c_longlong * len(argument))(*map(number, argument)))
            else:
                words.append(None if argument is None else ctypes.c_longlong(number(argument)))
        if status := getattr(self.functions, name)(*words, last):
            raise RuntimeError(f"{name} gave status {status}")

    def get(self, name: str, *arguments: Argument) -> int:
        """What a function writes through its last parameter."""
        result = ctypes.c_longlong()
        self.call(name, *arguments, last=ctypes.byref(result))
        return result.value

    def read(self, name: str, sized_by: str, *arguments: Argument) -> bytes:
        """What a function writes into a buffer, whose size another gives."""
        buffer = ctypes.create_string_buffer(self.get(sized_by, *arguments))
        self.call(name, *arguments, len(buffer), last=buffer)
        return buffer.raw

    def describe(self, **operators: Value | list[Value]) -> int:
        handle = self.get("cublasdxCreateDescriptor")
        usual = {"function": "FUNCTION_MM", "execution": "EXECUTION_BLOCK", "type": "TYPE_REAL"}
        for name, value in {**usual, **operators}.items():
            setter = "cublasdxSetOperatorInt64s" if isinstance(value, list) else "cublasdxSetOperatorInt64"
            self.call(setter, handle, f"OPERATOR_{name.upper()}", value)
        return handle

    def code_for(self, sm: list[Value]) -> int:
        code = self.get("commondxCreateCode")
        self.call("commondxSetCodeOptionInt64s", code, "OPTION_TARGET_SM", sm)
        return code
