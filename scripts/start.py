"""Set msid up in .venv and run it. This needs only Python 3.11 or later.

python scripts/start.py [ARGUMENT...]         the window, or any msid command
python scripts/start.py test [ARGUMENT...]    the tests
"""

import ctypes
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PINS = ROOT / "scripts" / "constraints.txt"

# Building any of these from source needs compilers and would fail slowly.
COMPILED = "av,llvmlite,matplotlib,numba,numpy,onnxruntime,PySide6-Essentials,scipy,shiboken6"
SUPPORTED = (
    "Python 3.11 to 3.14 on Windows (x64), on Linux (x64 or ARM, such as Debian 12 or Ubuntu 22.04 and later) and on "
    "macOS 14 or later with Apple silicon; and Python 3.11 to 3.13 on Intel Macs with macOS 13 or later"
)
_IDENTITY = "import platform, sys; print(ascii((sys.base_prefix, sys.version, platform.machine())))"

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


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages(testing: bool) -> list[str]:
    missing = [package for library, package in LIBRARIES.items() if not _loads(library)]
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True, check=False).returncode:
        missing.append("python3-venv")
    if testing and not (shutil.which("pulseaudio") and any(Path("/usr").glob("lib*/**/alsa-lib/*pcm_pulse.so"))):
        missing += ["pulseaudio", "libasound2-plugins"]
    return missing


def install_packages(packages: list[str]) -> None:
    print(f"msid needs these system packages: {' '.join(packages)}", flush=True)
    if not shutil.which("apt-get"):
        print("Install their equivalents with your package manager. Going on without them.")
        return
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo:
        print("Install them with sudo apt-get? [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            print("Going on without them.")
            return
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=False)
    subprocess.run([*apt, "install", "-y", *packages], check=True)


def identity() -> str:
    return ascii((sys.base_prefix, sys.version, platform.machine()))


def environment_fits() -> bool:
    """Whether .venv runs this same interpreter. Packages that were compiled for another would fail to load."""
    try:
        return subprocess.check_output([PYTHON, "-c", _IDENTITY], text=True).strip() == identity()
    except (OSError, subprocess.CalledProcessError):
        return False


def install_project(extras: str) -> bool:
    """Returns whether pip ran: it does when the dependencies, the interpreter or the checkout's place are new."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes() + os.fsencode(f"{ROOT}{extras}{identity()}")
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return False
    print(f"Installing into {ENVIRONMENT}; the first time takes a few minutes.", flush=True)
    if not (environment_fits() and any(ENVIRONMENT.glob("*/pip*"))):
        subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True)
    install: list[str | Path] = [PYTHON, "-m", "pip", "install", "-q", "--only-binary", COMPILED, "-e", f".{extras}"]
    if subprocess.run([*install, "-c", PINS], cwd=ROOT, check=False).returncode:
        print("The tested versions could not be installed. Trying the newest that fit this system.", flush=True)
        if subprocess.run(install, cwd=ROOT, check=False).returncode:
            sys.exit(
                f"Set-up failed; the cause is printed above. If it isn't the network or the disk, a package that msid "
                f"needs isn't made for Python {platform.python_version()} on {platform.platform()}.\n"
                f"msid supports {SUPPORTED}."
            )
    stamp.touch()
    return True


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("msid needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    try:
        if sys.platform == "linux" and (packages := missing_packages(testing)):
            install_packages(packages)
        if install_project("[test,lint]" if testing else ""):
            # While there is a network. If this fails, msid does without the model and tries again when it needs it.
            subprocess.run([PYTHON, "-m", "msid_gui", "download"], stdout=sys.stderr, check=False)
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up failed; the cause is printed above. {error}")
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "msid_gui", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
