# %% [markdown]
# # A tway study
#
# This loads the raw results in this folder and redraws the report's main figures, as a start for your own.
# It needs pandas, pyarrow and matplotlib. tway never overwrites it; delete it to get a fresh one.

# %%
import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

study = json.loads(Path("study.json").read_text(encoding="utf-8"))
runs = pd.read_parquet("runs.parquet")

# The colours are Okabe and Ito's, as in the report.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"]
MARKERS = "o^sDvP"


def label(name: object) -> str:
    """A dollar sign would start a formula."""
    return " ".join(str(name).split()).replace("$", r"\$")


def strip(axes: Axes, table: pd.DataFrame, title: str) -> None:
    """A line for each column, with a dot for each model."""
    for line, name in enumerate(table.columns):
        values = table[name][np.isfinite(table[name])]
        axes.plot(values, [line] * len(values), "o", color=COLOURS[0], alpha=0.6)
    axes.set_yticks(range(len(table.columns)), [label(name) for name in table.columns])
    axes.invert_yaxis()
    axes.set_title(title)


def steps(axes: Axes, lines: dict[str, pd.Series], title: str) -> None:
    drawn = []
    for number, line in enumerate(lines.values()):
        colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
        drawn += axes.step(line.index, line.to_numpy(), where="post", color=colour, marker=marker, markevery=0.2)
    axes.legend(drawn, [label(name) for name in lines])
    axes.set_title(title)


runs.groupby(["algorithm", "status"]).size().unstack(fill_value=0)

# %% [markdown]
# ## Size and time
#
# A contestant that failed in any repeat on a model is infinite there, so that failing never flatters it.

# %%
covering = [one["name"] for one in study["contestants"] if one["covering"]]
own = runs[runs.algorithm.isin(covering) & runs.matched_to.isna()]
strengths = sorted(int(strength) for strength in own.strength.unique())


def means(strength: int, column: str) -> pd.DataFrame:
    """By model and contestant."""
    chosen = own[own.strength == strength]
    values = chosen[column].astype(float).where(chosen.status == "ok", np.inf)
    groups = values.groupby([chosen.model, chosen.algorithm], sort=False)
    return groups.mean().where(groups.max() != np.inf, np.inf).unstack()


def best_known(strength: int) -> pd.Series:
    known = [(model["name"], best) for model in study["models"] for best in model.get("best_known", [])]
    return pd.Series({name: best["rows"] for name, best in known if best["strength"] == strength}, dtype=float)


def over_least(table: pd.DataFrame) -> pd.DataFrame:
    return table.div(table.min(axis=1), axis=0).where(np.isfinite(table), table)


for strength in strengths:
    rows = means(strength, "rows")
    _, panels = plt.subplots(1, 3, figsize=(13, 1.2 + 0.35 * len(rows.columns)), layout="constrained")
    strip(panels[0], rows.div(best_known(strength), axis=0), f"Rows over the best known, t = {strength}")
    strip(panels[1], over_least(rows), "Mean rows over the least mean")
    strip(panels[2], means(strength, "cpu_s"), "CPU seconds")
    panels[2].set_xscale("log")
    plt.show()

# %% [markdown]
# ## Performance profiles and ranks
#
# The share of the models on which a contestant is within a factor of the best.


# %%
def profile(ratios: pd.Series, widest: float) -> pd.Series:
    factors = sorted({1.0, widest, *ratios[np.isfinite(ratios)]})
    return pd.Series([(ratios <= factor).mean() for factor in factors], index=factors)


for strength in strengths:
    _, panels = plt.subplots(1, 2, figsize=(12, 4), layout="constrained")
    for axes, column in zip(panels, ["rows", "cpu_s"], strict=True):
        ratios = over_least(means(strength, column)).dropna(axis=1, how="all")
        widest = max([1.0, *(ratio for ratio in ratios.to_numpy().flat if np.isfinite(ratio))])
        steps(axes, {str(name): profile(ratios[name], widest) for name in ratios.columns}, f"{column}, t = {strength}")
        axes.set_xlabel("Factor of the best")
    panels[1].set_xscale("symlog", linthresh=2)
    plt.show()

mean_ranks = pd.DataFrame(
    {strength: means(strength, "rows").dropna(axis=1).rank(axis=1).mean() for strength in strengths}
)
mean_ranks.round(2)

# %% [markdown]
# ## Detection against matched random
#
# Each suite's share of the faults found, less that of as many uniform random rows, in percentage points.
# A contestant is left out wherever one of its repeats has no score.

# %%
# A study may call the sampler by another name.
uniform = [one["name"] for one in study["contestants"] if (one.get("algorithm") or one["name"]) == "random"]
scored = runs.assign(found=runs.faults_detected / runs.faults)
leaders = scored[scored.matched_to.isna()]
is_whole = leaders.found.notna().groupby([leaders.model, leaders.strength, leaders.algorithm]).transform("all")
pairs = leaders[is_whole].merge(
    scored[scored.algorithm.isin(uniform[:1])],
    left_on=["model", "strength", "repeat", "algorithm"],
    right_on=["model", "strength", "repeat", "matched_to"],
    suffixes=("", "_random"),
)
pairs["points"] = 100 * (pairs.found - pairs.found_random)
for t, chosen in pairs.dropna(subset="points").groupby("strength"):
    gains = chosen.pivot_table(index="model", columns="algorithm", values="points", sort=False)
    _, axes = plt.subplots(figsize=(8, 1.2 + 0.35 * len(gains.columns)), layout="constrained")
    strip(axes, gains, f"Points above random, t = {t}")
    axes.axvline(0, color="black", linewidth=1)
    plt.show()

# %% [markdown]
# ## Size over time
#
# The first repeat of each search, on the first few models.

# %%
if Path("traces.parquet").exists():
    traces = pd.read_parquet("traces.parquet").merge(own[own.repeat == 1], on="run", suffixes=("", "_final"))
    for (model, key), chosen in list(traces.groupby(["model", "strength"], sort=False))[:4]:
        _, axes = plt.subplots(figsize=(8, 3), layout="constrained")
        lines = {str(name): trace.set_index("seconds")["rows"] for name, trace in chosen.groupby("algorithm")}
        steps(axes, lines, f"Rows on {label(model)}, t = {key}")
        axes.set_xlabel("CPU seconds")
        plt.show()
