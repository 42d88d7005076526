"""Every benchmark, or those named, each in a process of its own. See docs/benchmarks.md."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "live",
    "commands",
    "fixations",
    "files",
    "zeroshot",
    "images",
    "attention",
    "attention_training",
    "lab",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(BENCHMARKS)}.")
    failed = []
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
