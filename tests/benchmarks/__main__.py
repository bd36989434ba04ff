"""Run the benchmarks that are named, or all of them, each in a process of its own."""

import subprocess
import sys

NAMES = ["peers", "hmm", "topics", "mixtures", "incomplete", "readers", "width", "window"]

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
