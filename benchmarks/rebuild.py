"""Where a finished rebuild spent its time, and what more cores would make of it.

    ./run python benchmarks/rebuild.py results/paper

Memory comes from Snakemake's benchmark files. CPU times come from the logs, because the wall
times in those files swell when jobs outnumber cores.
The wall times are computed, by scheduling the measured jobs on the manifest's DAG.
"""

import heapq
import json
import re
import sys
from pathlib import Path

import pandas as pd


def measured_jobs(root: Path) -> pd.DataFrame:
    recipes = json.loads((root / "manifest.json").read_bytes())["outputs"]
    reported = [name for name in recipes if recipes[name]["rule"] in ("figure", "tabulate")]
    recipes["arxiv.tar.gz"] = {"rule": "arxiv", "inputs": reported}
    recipes["manuscript.pdf"] = {"rule": "manuscript", "inputs": ["arxiv.tar.gz"]}
    rows = {}
    for name, recipe in recipes.items():
        stem = "arxiv" if name == "arxiv.tar.gz" else Path(name).stem
        job = f"{recipe['rule']}/{stem}"
        benchmark = pd.read_csv(root / f"benchmarks/{job}.tsv", sep="\t").iloc[0]
        times = re.search(r"([\d.]+) CPU s, ([\d.]+) of", (root / f"logs/{job}.log").read_text())
        rows[name] = {
            "rule": recipe["rule"],
            "inputs": recipe["inputs"],
            "seconds": float(times[1]),
            "start": float(times[2]),
            "mb": benchmark["max_rss"],
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def wall_time(jobs: pd.DataFrame, cores: int) -> float:
    """Start the longest ready job whenever a core is free."""
    waiting = jobs.sort_values("seconds", ascending=False).to_dict("index")
    running, done, now = [], set(), 0.0
    while waiting or running:
        ready = [name for name, job in waiting.items() if done.issuperset(job["inputs"])]
        for name in ready[: cores - len(running)]:
            heapq.heappush(running, (now + waiting.pop(name)["seconds"], name))
        now, name = heapq.heappop(running)
        done.add(name)
    return now


if __name__ == "__main__":
    jobs = measured_jobs(Path(sys.argv[1]))
    rules = jobs.groupby("rule").agg(
        jobs=("seconds", "size"),
        seconds=("seconds", "sum"),
        longest=("seconds", "max"),
        mb=("mb", "max"),
    )
    print(rules.sort_values("seconds", ascending=False).round(1).to_string())
    total = jobs["seconds"].sum()
    print(f"\n{len(jobs)} jobs, {total:.0f} s; {jobs['start'].sum() / total:.1%} of it start-up")
    for cores in (2, 8, 64):
        print(f"computed wall time on {cores} cores: {wall_time(jobs, cores):.0f} s")
