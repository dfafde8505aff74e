"""Our dimension certificate beside the paper's, and the attempt to break it."""

import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.sharp_mass import StressCell
from lowdim.reporting import latex
from lowdim.reporting.claims import rate_tolerance
from lowdim.reporting.repeated_views import accuracy_panels, correct, wrong
from lowdim.reporting.report import Report

RULES = {"paper": "the paper's two-mass rule", "sharp": "ours"}
# At 95% the paper's rule is borderline on the sphere, and chance would flatter the comparison.
RELIABLE = 0.9


def power(comparison: xr.Dataset) -> Figure:
    """Correct certificates from the paper's rule and from ours, on the same observations."""
    return accuracy_panels(comparison.load(), RULES, "share correct")[0]


def report(
    report: Report,
    comparison: xr.Dataset,
    stress: list[xr.Dataset],
    cells: list[StressCell],
    risk: float,
) -> Report:
    _compare(report, comparison.load())
    _stress(report, xr.concat(stress, "cell", combine_attrs="drop").load(), cells, risk)
    report.macro("risk", risk)
    return report


def _compare(report: Report, data: xr.Dataset) -> None:
    laws = data["law"].values
    shares = {rule: correct(data, rule).mean("trial") for rule in RULES}
    rows = []
    for size in data["points"].values.tolist():
        row = [size]
        for law in laws:
            paper, ours = (shares[rule].sel(law=law, points=size) for rule in RULES)
            row += [latex.number(paper, ".1%"), report.target(f"{law}.n{size}", ours, spec=".1%")]
        rows.append(row)
    header = [
        f"{law.title()}: paper" if rule == "paper" else "ours" for law in laws for rule in RULES
    ]
    report.table("power", ["$N$", *header], rows)

    # The first size from which a rule is reliable on every shape.
    needed = {}
    for rule, share in shares.items():
        reliable = (share >= RELIABLE).all("law").values
        onward = [size for i, size in enumerate(data["points"].values) if reliable[i:].all()]
        needed[rule] = onward[0] if onward else None
        report.flag(f"{rule}.reliable", onward)
        report.macro(f"{rule}.needs", needed[rule])
        report.macro(f"{rule}.wrong", wrong(data, rule).sum().item())
    if needed["paper"] and needed["sharp"]:
        report.target("saving", needed["paper"] / needed["sharp"])
    report.macro("reliable", RELIABLE, ".0%")
    report.macro("trials", data.sizes["trial"])
    report.error_rate("refuted", data["truth_refuted"].sum(), data["truth_refuted"].size)


def _law(cell: StressCell) -> str:
    bend = cell.bend + (f", $K={cell.curvature:g}$" if cell.bend != "flat" else "")
    density = rf"{cell.density}, $\ell={cell.holder_constant:g}$, $\alpha={cell.holder_exponent:g}$"
    parts = [
        (bend, True),
        (density, cell.density != "even"),
        (f"{latex.number(cell.decoys, '.0%')} decoys", cell.decoys),
        ("anisotropic noise", cell.anisotropic),
    ]
    return "; ".join(text for text, shown in parts if shown)


def _stress(report: Report, data: xr.Dataset, cells: list[StressCell], risk: float) -> None:
    trials = data.sizes["trial"]
    honest: list[list | None] = []
    controls: list[list | None] = []
    for cell in cells:
        one = data.sel(cell=cell.name)
        refuted = one["truth_refuted"].sum().item()
        if cell.understated:
            report.target(f"control.{cell.name}", refuted / trials)
        else:
            report.error_rate(f"stress.{cell.name}", refuted, trials)
        setting = [_law(cell), cell.dimension, cell.ambient, cell.points, cell.noise_sd]
        shares = [latex.number(correct(one, rule).mean(), ".1%") for rule in RULES]
        row = [*setting, *shares, wrong(one, "sharp").sum().item(), refuted]
        (controls if cell.understated else honest).append(row)
    header = ["Law", "$d$", "$q$", "$N$", r"$\tau$", "Paper", "Ours", "Wrong", "Refuted"]
    report.table("stress", header, [*honest, None, *controls] if controls else honest)

    declared = data.sel(cell=[cell.name for cell in cells if not cell.understated])
    worst = declared["truth_refuted"].mean("trial").values.max(initial=0)
    report.macro("stress.trials", trials)
    report.macro("stress.cells", len(honest))
    report.macro("stress.worst", worst, ".1%")
    report.macro("stress.wrong", wrong(declared, "sharp").sum().item())
    report.macro("stress.total", declared["sharp"].size)
    report.flag("stress.consistent", worst <= risk + rate_tolerance(risk, trials))
    report.flag("stress.controlled", controls)
