"""Set msid up in .venv and run it.

python scripts/start.py [ARGUMENT...]         the window, or any msid command
python scripts/start.py test [ARGUMENT...]    the tests

Any Python from 3.11 can run this file, so it keeps to 3.11's syntax and standard library. It installs uv in .uv, and
uv builds .venv on the Python that .python-version names, which it downloads if none is installed.
"""

import ctypes
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path


def _program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if sys.platform == "win32" else environment / "bin" / name


ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "scripts" / "constraints.txt"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
ENVIRONMENT = ROOT / ".venv"
PYTHON = _program(ENVIRONMENT, "python")
UV_ENVIRONMENT = ROOT / ".uv"
UV = _program(UV_ENVIRONMENT, "uv")

# Building any of these from source needs compilers and would fail slowly.
COMPILED = "av,llvmlite,matplotlib,numba,numpy,onnxruntime,PySide6-Essentials,scipy,shiboken6"
SUPPORTED = (
    "Windows (x64), macOS 14 or later with Apple silicon, and Linux such as Debian 12 or Ubuntu 22.04 and later "
    "(on ARM, Debian 13 or Ubuntu 24.04 and later)"
)

# What Qt's X11 plug-in and sounddevice load, with the Debian or Ubuntu package of each.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libportaudio.so.2": "libportaudio2",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def say(text: str, end: str = "\n") -> None:
    """On standard error, since a command's own output may be piped."""
    print(text, end=end, file=sys.stderr, flush=True)


def run(*command: str | Path, remedy: str, env: dict[str, str] | None = None) -> None:
    """Run a step of the set-up, and stop with the remedy if it fails."""
    if subprocess.run(command, cwd=ROOT, env=env, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"Set-up failed; the cause is printed above. {remedy}")


def output_of(*command: str | Path) -> str:
    """What a program prints, or nothing if it is missing or fails."""
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return ""


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages(testing: bool) -> list[str]:
    missing = [package for library, package in LIBRARIES.items() if not _loads(library)]
    if not UV.exists() and not output_of(sys.executable, "-m", "ensurepip", "--version"):
        missing.append("python3-venv")
    if testing and not (shutil.which("pulseaudio") and any(Path("/usr").glob("lib*/**/alsa-lib/*pcm_pulse.so"))):
        missing += ["pulseaudio", "libasound2-plugins"]
    return missing


def install_packages(packages: list[str]) -> None:
    say(f"msid needs these system packages: {' '.join(packages)}")
    if not shutil.which("apt-get"):
        say("Install their equivalents with your package manager. Going on without them.")
        return
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo:
        say("Install them with sudo apt-get? [y/N] ", end="")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            say("Going on without them.")
            return
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)
    run(*apt, "install", "-y", *packages, remedy="Install those packages yourself, then run this again.")


def install_uv() -> None:
    """Unless the pinned version is there already."""
    name_and_version = output_of(UV, "--version").split()[:2]
    if "==".join(name_and_version) in PINS.read_text().splitlines():
        return
    run(sys.executable, "-m", "venv", "--clear", UV_ENVIRONMENT, remedy="This Python needs its venv and pip modules.")
    pip: list[str | Path] = [_program(UV_ENVIRONMENT, "python"), "-m", "pip", "-q", "--disable-pip-version-check"]
    remedy = "uv could not be installed from PyPI. Check the network and the disk."
    run(*pip, "install", "--only-binary", "uv", "-c", PINS, "uv", remedy=remedy)


def create_environment() -> None:
    """Unless .venv runs the right Python already. uv clears an old one only once it has found that Python."""
    if output_of(PYTHON, "--version").startswith(f"Python {PYTHON_VERSION}."):
        return
    # uv searches PATH, and the Python that is running this may be the right one without being on it.
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    remedy = (
        f"msid runs on Python {PYTHON_VERSION}, which uv could neither find nor download. Install it from "
        f"https://www.python.org/downloads/ or with your package manager, so that python{PYTHON_VERSION} is on PATH, "
        "then run this again. It can sit beside your other Pythons."
    )
    environment = os.environ | {"PATH": path}
    run(UV, "venv", "-q", "--clear", "--python", PYTHON_VERSION, ENVIRONMENT, remedy=remedy, env=environment)


def install_project(extras: str) -> bool:
    """Returns whether there was anything to do: there is when the dependencies or the checkout's place are new."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes() + os.fsencode(f"{ROOT} {PYTHON_VERSION}")
    digest = hashlib.sha256(recipe).hexdigest()
    stamp = ENVIRONMENT / "installed.txt"
    installed = stamp.read_text().splitlines() if stamp.exists() and PYTHON.exists() else []
    if digest in installed and (not extras or extras in installed):
        return False
    say(f"Installing into {ENVIRONMENT}, on Python {PYTHON_VERSION}. The first time can take a few minutes.")
    stamp.unlink(missing_ok=True)
    install_uv()
    create_environment()
    remedy = (
        f"If it isn't the network or the disk, a package that msid needs isn't made for {platform.platform()}. "
        f"msid supports {SUPPORTED}."
    )
    # uv splits a constraints path at spaces, so this one is relative to ROOT.
    options: list[str | Path] = ["--python", PYTHON, "--only-binary", COMPILED, "-c", PINS.relative_to(ROOT)]
    run(UV, "pip", "install", "-q", *options, "-e", f".{extras}", remedy=remedy)
    stamp.write_text(f"{digest}\n{extras}\n")
    return True


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    if sys.platform == "linux" and (packages := missing_packages(testing)):
        install_packages(packages)
    if install_project("[test,lint]" if testing else ""):
        # While there is a network. If this fails, msid does without the model and tries again when it needs it.
        subprocess.run([PYTHON, "-m", "msid_gui", "download"], stdout=sys.stderr, check=False)
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "msid_gui", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
