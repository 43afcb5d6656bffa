"""Builds the Rust library into the wheel, and puts its sources into the sdist."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

HERE = Path(__file__).resolve().parent
CRATE = HERE / "rust" if (HERE / "rust").is_dir() else HERE.parents[1]
SOURCES = ["Cargo.toml", "Cargo.lock", "build.rs", "src", "repl", "examples"]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT", "THIRD-PARTY-NOTICES"]


class Version(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        manifest = (CRATE / "Cargo.toml").read_text(encoding="utf-8")
        metadata["version"] = re.findall(r'^version = "(.*)"', manifest, re.MULTILINE)[0]


class Library(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            build_data["force_include"] |= {str(CRATE / name): f"rust/{name}" for name in SOURCES + LICENCES}
            return
        build_data["force_include"] |= {str(CRATE / name): f"limen/{name}" for name in LICENCES}
        library = build()
        if version == "editable":
            shutil.copy(library, HERE / "limen")
        else:
            build_data["force_include"][str(library)] = f"limen/{library.name}"
        # The library is loaded by ctypes, so one wheel serves every version of Python.
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag()}"


def platform_tag() -> str:
    """LIMEN_WHEEL_PLATFORM gives that of a library which was built for another system, or an older one."""
    if tag := os.environ.get("LIMEN_WHEEL_PLATFORM"):
        return tag
    # Python itself may be built for both processors, and the library is not.
    if sys.platform == "darwin":
        return f"macosx_11_0_{platform.machine()}"
    return re.sub(r"[-.]", "_", sysconfig.get_platform())


def build() -> Path:
    """Returns the path of the shared library. LIMEN_LIB_DIR names a folder in which it is already built."""
    if folder := os.environ.get("LIMEN_LIB_DIR"):
        return library_among(Path(folder).iterdir())
    if shutil.which("cargo") is None:
        raise RuntimeError("building limen needs Rust's cargo on the PATH; see https://rustup.rs")
    command = ["cargo", "build", "--release", "--locked", "-plimen", "--message-format=json-render-diagnostics"]
    lines = subprocess.run(command, cwd=CRATE, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return library_among(Path(name) for line in lines for name in json.loads(line).get("filenames", []))


def library_among(files: Iterable[Path]) -> Path:
    for file in files:
        if file.name in ("liblimen.so", "liblimen.dylib", "limen.dll"):
            return file.resolve()
    raise RuntimeError("limen's shared library was not found; check LIMEN_LIB_DIR")
