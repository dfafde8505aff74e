"""Peak memory and CPU time of `lowdim.correlation` beside scikit-dimension's `CorrInt`.

    python benchmarks/correlation_memory.py --peer-python /path/to/venv/bin/python

Each runs in a fresh process on the same points of the unit sphere. The peak is that of the whole
process, interpreter and imports included. The exit status is 1 if lowdim needs over a fifth.
"""

import argparse
import json
import subprocess
import sys

TARGET = 5
TEMPLATE = """
import json, resource, time
import numpy as np
{setup}
points = np.random.default_rng(0).standard_normal(({count}, 3))
points /= np.linalg.norm(points, axis=1, keepdims=True)
def run(points):
    return {call}
start = time.process_time()
dimension = float(run(points))
seconds = time.process_time() - start
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps([dimension, seconds, megabytes]))
"""
OURS = {"setup": "from lowdim import correlation", "call": "correlation(points).dimension"}
PEER = {"setup": "from skdim.id import CorrInt", "call": "CorrInt().fit(points).dimension_"}


def measure(python: str, method: dict[str, str], count: int) -> list[float]:
    program = TEMPLATE.format(count=count, **method)
    return json.loads(subprocess.check_output([python, "-c", program], text=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--points", type=int, default=20_000)
    parser.add_argument("--peer-python", default=sys.executable, help="one with scikit-dimension")
    arguments = parser.parse_args()
    measure(sys.executable, OURS, 200)  # numba compiles once for an installation
    rows = {
        "lowdim.correlation": measure(sys.executable, OURS, arguments.points),
        "CorrInt": measure(arguments.peer_python, PEER, arguments.points),
    }
    print(f"{'':20}{'dimension':>10}{'CPU s':>8}{'peak MB':>9}")
    for name, (dimension, seconds, megabytes) in rows.items():
        print(f"{name:20}{dimension:10.2f}{seconds:8.1f}{megabytes:9.0f}")
    ratio = rows["CorrInt"][2] / rows["lowdim.correlation"][2]
    print(f"CorrInt needs {ratio:.1f} times the memory; the target is {TARGET}.")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())
