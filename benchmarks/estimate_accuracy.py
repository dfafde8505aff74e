"""The error of `lowdim.estimate` beside scikit-dimension's estimators. About four minutes.

    pip install scikit-dimension
    python benchmarks/estimate_accuracy.py --plot docs/accuracy.png

Clouds have 2,500 points and unit root mean square radius; the noise level is the root mean
square length of the noise. The peers get the replicates' means. No method is told the noise.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import skdim
from estimate_held_out import held_out_manifolds
from estimate_manifolds import add_noise, development_manifolds, unit_radius
from matplotlib.figure import Figure
from sklearn.neighbors import NearestNeighbors

import lowdim

POINTS = 2500
# name: (size, kind, replicates)
NOISES = {
    "none": (0, "even", 1),
    "0.05": (0.05, "even", 1),
    "0.2": (0.2, "even", 1),
    "0.2, 4 replicates": (0.2, "even", 4),
}
HARDER_NOISES = {
    "0.5": (0.5, "even", 1),
    "0.3, unequal across points": (0.3, "points", 1),
    "0.3, unequal across features": (0.3, "features", 1),
    "0.6, unequal across features, 4 replicates": (0.6, "features", 4),
}


def max_gap(points, most=None):
    """The median of lPCA's largest gap among 80 neighbours, over 200 evenly spaced rows.

    With 80 features or more, that gap is always the one before the zero eigenvalue that centring
    leaves. Searching only the first `most` gaps repairs this.
    """
    anchors = np.linspace(0, len(points) - 1, 200).astype(int)
    neighbours = NearestNeighbors(n_neighbors=81).fit(points).kneighbors(points[anchors])[1]
    estimator = skdim.id.lPCA(ver="maxgap")
    spectra = np.array([estimator.fit(points[row[1:]]).explained_var_ for row in neighbours])
    with np.errstate(all="ignore"):
        gaps = spectra[:, :-1] / spectra[:, 1:]
    return np.median(np.nanargmax(gaps[:, :most], axis=1) + 1)


METHODS = {
    "lowdim": lambda views: lowdim.estimate(views).dimension,
    "max gap": lambda views: max_gap(views.mean(axis=1)),
    "max gap, first 40": lambda views: max_gap(views.mean(axis=1), 40),
    "MLE": lambda views: skdim.id.MLE().fit(views.mean(axis=1)).dimension_,
    "TwoNN": lambda views: skdim.id.TwoNN().fit(views.mean(axis=1)).dimension_,
}


def suites(seed):
    benchmark = skdim.datasets.BenchmarkManifolds(random_state=seed)
    truth = benchmark.truth["Intrinsic Dimension"]
    clouds = benchmark.generate(n=POINTS).items()
    yield "scikit-dimension", {name: (truth[name], unit_radius(x)) for name, x in clouds}, NOISES
    curved = development_manifolds(POINTS, np.random.default_rng(seed))
    yield "development", curved, NOISES | HARDER_NOISES
    held_out = held_out_manifolds(POINTS, np.random.default_rng(seed))
    yield "held-out", held_out, NOISES | HARDER_NOISES


def measure(seed, methods):
    rng, records = np.random.default_rng([seed, 1]), []
    for suite, manifolds, noises in suites(seed):
        for name, (dimension, points) in manifolds.items():
            for noise, (size, kind, replicates) in noises.items():
                views = add_noise(points, size, rng, kind, replicates)
                for method in methods:
                    records.append((suite, name, dimension, noise, method, METHODS[method](views)))
    table = pd.DataFrame(records, columns=["suite", "manifold", "d", "noise", "method", "answer"])
    # No answer counts as an error of 100%.
    return table.assign(error=(100 * (table.answer / table.d - 1).abs()).fillna(100))


def plot(errors, path):
    figure = Figure(figsize=(12, 4.2), layout="constrained")
    panels = figure.subplots(1, 3, sharex=True, sharey=True)
    for axes, (suite, rows) in zip(panels, errors.groupby("suite", sort=False), strict=True):
        rows = rows.droplevel("suite")
        for method, marker in zip(rows, "osPD^", strict=False):
            axes.semilogx(rows[method].clip(1), rows.index, marker, label=method, alpha=0.85)
        axes.set(title=f"{suite} manifolds", xlabel="mean relative error (%)")
        axes.set_xticks([1, 3, 10, 30, 100, 300], ["≤1", "3", "10", "30", "100", "300"])
        axes.grid(alpha=0.3)
    axes.invert_yaxis()
    figure.supylabel("noise", size="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--csv", type=Path, help="where to write every answer")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="skdim")
    table = measure(options.seed, options.methods)
    if options.csv:
        table.to_csv(options.csv, index=False)
    errors = table.pivot_table("error", ["suite", "noise"], "method", sort=False)
    print(errors.round(1).to_string())
    rivals = [method for method in errors if method.startswith("max gap")]
    if rivals and "lowdim" in errors:
        each = table.pivot_table(
            "answer", ["suite", "manifold", "d", "noise"], "method", sort=False
        )
        misses = each.sub(each.index.get_level_values("d"), axis=0).abs()
        best = misses[rivals].min(axis=1)
        losses, wins = each[~(misses["lowdim"] <= best)], (misses["lowdim"] < best).sum()
        print(f"\nAgainst the better max gap: {wins} wins, {len(losses)} losses of {len(each)}")
        print(losses[["lowdim", *rivals]].to_string())
    if options.plot:
        plot(errors, options.plot)


if __name__ == "__main__":
    main()
