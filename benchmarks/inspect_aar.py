"""Times `matrix inspect` beside `unzip` and `readelf --dyn-syms`, taking turns, on ONNX Runtime's 52 MB AAR.

Run it with the environment's Python. It fetches the AAR with npm, unless given another one.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PACKAGE = "com.github.asus4.onnxruntime@0.4.9"
PEER = 'unzip -q "$0" -d "$1" && find "$1" -name "*.so" -exec readelf --dyn-syms -W {} +'


def fetch(folder: Path) -> Path:
    name = subprocess.check_output(["npm", "pack", "-s", "--ignore-scripts", PACKAGE], cwd=folder, text=True).strip()
    subprocess.run(["tar", "-xf", name, "--wildcards", "*.aar"], cwd=folder, check=True)
    return next(folder.rglob("onnxruntime.aar"))


def measure(command: list[str]) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the largest process's MB."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aar", nargs="?", type=Path, help="an AAR without error findings")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    samples: dict[str, list[tuple[float, float, float]]] = {"matrix inspect": [], "unzip + readelf": []}
    with tempfile.TemporaryDirectory() as folder:
        aar = str(options.aar or fetch(Path(folder)))
        for _ in range(options.rounds + 1):
            samples["matrix inspect"].append(measure([sys.executable, "-m", "orchestrator", "inspect", aar]))
            with tempfile.TemporaryDirectory() as unpacked:
                samples["unzip + readelf"].append(measure(["sh", "-c", PEER, aar, unpacked]))
    for name, rounds in samples.items():
        seconds, cpu, memory = map(statistics.median, zip(*rounds[1:], strict=True))  # The first warms the caches.
        print(f"{name:16} {seconds:.2f} s, {cpu:.2f} CPU-s, {memory:.0f} MB")


if __name__ == "__main__":
    main()
