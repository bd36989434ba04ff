"""Set emviz up from nothing but Python, then run it.

python3 packaging/run.py              opens the window
python3 packaging/run.py pytest       runs any command in the project's environment
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"

# What Qt loads at run time and its wheels leave out, and a font with Chinese.
DEBIAN_PACKAGES = """
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-xkb1 libxkbcommon-x11-0 libxkbcommon0 fonts-wqy-microhei
""".split()  # noqa: SIM905


def install_with_apt(packages):
    """Install those of the packages that are missing. Other systems have what Qt needs."""
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Abbrev} ${Package} ${Provides}\n"]
    lines = subprocess.check_output(query, text=True).replace(",", " ").splitlines()
    present = {name for line in lines if line.startswith("ii") for name in line.split()}
    if missing := [package for package in packages if package not in present]:
        print("Installing system packages:", *missing, flush=True)
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.check_call([*apt, "update"])
        subprocess.check_call([*apt, "install", "-y", "--no-install-recommends", *missing])


def find_uv():
    """The user's uv, or else a private one."""
    scripts = str(TOOLS / ("Scripts" if os.name == "nt" else "bin"))
    if uv := shutil.which("uv", path=scripts) or shutil.which("uv"):
        return uv
    if subprocess.call([sys.executable, "-c", "import ensurepip"], stderr=subprocess.DEVNULL):
        install_with_apt(["python3-venv"])
    subprocess.check_call([sys.executable, "-m", "venv", TOOLS])
    subprocess.check_call(
        [shutil.which("python", path=scripts), "-m", "pip", "install", "-q", "uv"]
    )
    return shutil.which("uv", path=scripts)


if __name__ == "__main__":
    command = sys.argv[1:] or ["emviz"]
    install_with_apt(DEBIAN_PACKAGES)
    groups = ["--no-dev"] if command[0] == "emviz" else []
    sys.exit(subprocess.call([find_uv(), "run", "--frozen", "--project", ROOT, *groups, *command]))
