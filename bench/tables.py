"""Each section's figures as Markdown."""

from __future__ import annotations

import statistics
from collections.abc import Callable

from peers import LANES, OURS
from results import Results, Row, Rows

Column = tuple[str, Callable[[Row], str]]

WALL: Column = ("Wall s", lambda row: f"{row['seconds']:.1f}")
CPU: Column = ("CPU s", lambda row: f"{row['cpu_seconds']:.1f}")
COMPILES: Column = ("Compiles", lambda row: f"{row['compiles']:,}")
TOKENS: Column = ("Tokens", lambda row: f"{row['tokens']:,}")
OWN_TIME: Column = ("Own CPU s", lambda row: f"{row['own_seconds']:.1f}")
OWN_PEAK: Column = ("Own MB", lambda row: f"{row['own_peak_mb']:,}")
PEAK: Column = ("Peak MB", lambda row: f"{row['peak_mb']:,}")


def table(first: str, rows: Rows, columns: list[Column], needs: str = "seconds") -> str:
    """A row that lacks the key `needs` has no figures, only faults."""
    lines = [
        [first, *(title for title, _ in columns), "Check"],
        ["---", *["--:"] * len(columns), "---"],
    ]
    for name, row in rows.items():
        cells = [cell(row) if needs in row else "" for _, cell in columns]
        lines.append([name, *cells, "; ".join(row["faults"]).replace("|", "\\|") or "holds"])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def finished(rows: Rows) -> Rows:
    return {name: row for name, row in rows.items() if "seconds" in row}


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def cost(row: Row) -> float:
    return float(row["seconds"] / row["one_compile"])


def corpus(results: Results) -> str:
    rows = dict(sorted(results.rows("corpus").items()))
    columns = [WALL, CPU, COMPILES, TOKENS, OWN_PEAK, PEAK]
    columns += [("Cost", lambda r: f"{cost(r):.0f}"), ("Cores busy", lambda r: f"{r['busy']:.0%}")]
    columns += [("libclang", lambda r: f"{r['libclang']:.0%}")]
    summary = f"{sum(not row['faults'] for row in rows.values())} of {len(rows)} cases hold."
    sources = [row for row in finished(rows).values() if row["input"].endswith(".cu")]
    if sources:
        costs = [cost(row) for row in sources]
        busy = statistics.median(row["busy"] for row in sources)
        with_libclang = statistics.median(row["busy"] + row["libclang"] for row in sources)
        summary += (
            f" On the {len(sources)} `.cu` cases the median cost is {statistics.median(costs):.0f}"
            f" compiles, the highest {max(costs):.0f}, and the cores' median busy share {busy:.0%}"
            f" ({with_libclang:.0%} with libclang)."
        )
    return paragraphs(table("Case", rows, columns), summary)


def project_rows(results: Results) -> Rows:
    """Ours for each case, with the peers' rows under their lanes and their faults among ours."""
    stored = results.rows("projects")
    rows: Rows = {}
    for case in sorted({key.split("/")[0] for key in stored}):
        ours = stored[f"{case}/{OURS}"]
        lanes = {lane: stored[f"{case}/{lane}"] for lane in LANES if f"{case}/{lane}" in stored}
        theirs = [f"{LANES[lane]}: {fault}" for lane in lanes for fault in lanes[lane]["faults"]]
        rows[case] = {**ours, **finished(lanes), "faults": ours["faults"] + theirs}
        rows[case]["holds"] = not ours["faults"]
    return rows


def given(key: str, cell: Callable[[Row], str]) -> Callable[[Row], str]:
    return lambda row: cell(row) if key in row else ""


def culprit_cost(row: Row) -> float:
    return float(row["culprit_seconds"] / row["one_compile"])


def peer_column(title: str, lane: str) -> Column:
    def cell(row: Row) -> str:
        peer = row[lane]
        first, ending = peer["history"][0][1], " (cap)" if peer["stopped"] else ""
        return f"{peer['tokens']:,} of {first:,} at {peer['seconds']:.0f} s{ending}"

    return (title, given(lane, cell))


def projects_summary(rows: list[Row]) -> str:
    summary = f"{sum(row['holds'] for row in rows)} of {len(rows)} cases hold."
    ended = [row for row in rows if "seconds" in row]
    if ended:
        costs, sizes = [cost(row) for row in ended], [row["tokens"] for row in ended]
        summary += (
            f" The {len(ended)} reproducers have {min(sizes):,} to {max(sizes):,} tokens; their"
            f" median cost is {statistics.median(costs):.1f} compiles,"
            f" the highest {max(costs):.1f}."
        )
    shown = [culprit_cost(row) for row in rows if "culprit_seconds" in row]
    if shown:
        summary += (
            f" The right line is shown on {len(shown)},"
            f" after a median of {statistics.median(shown):.1f} compiles."
        )
    return summary


def projects(results: Results) -> str:
    rows = project_rows(results)
    columns: list[Column] = [
        ("Fails in", lambda row: f"{row['stage']} {row['toolkit']}"),
        ("One compile s", lambda row: f"{row['one_compile']:.1f}"),
        ("Culprit at", given("culprit_seconds", lambda row: f"{culprit_cost(row):.1f}")),
        ("Cost", given("seconds", lambda row: f"{cost(row):.1f}")),
        *((title, given("seconds", cell)) for title, cell in (WALL, TOKENS)),
        peer_column("C-Vise's tokens", "cvise-expert"),
        peer_column("Shrinkray's tokens", "shrinkray"),
    ]
    return paragraphs(
        table("Case", rows, columns, needs="one_compile"), projects_summary(list(rows.values()))
    )


def race(peer: Row, ours: Row) -> Row:
    """Adds how many times sooner we had a result as small as the peer's."""
    if "seconds" not in peer or "seconds" not in ours:
        return peer
    their_seconds, size = peer["history"][-1]
    if ours["tokens"] > size:
        return {**peer, "verdict": "we end larger"}
    if peer["stopped"]:
        # Its final size is unknown and comes after the cap; all that we reach, we have by our end.
        times = peer["seconds"] / ours["seconds"]
        return {**peer, "times": times, "verdict": f"over {times:.1f}"}
    our_seconds = next(seconds for seconds, tokens in ours["history"] if tokens <= size)
    times = max(their_seconds, 0.01) / max(our_seconds, 0.01)
    return {**peer, "times": times, "verdict": f"{times:.1f}"}


def lane_summary(title: str, races: list[Row]) -> str:
    times = [row["times"] for row in races if "times" in row]
    if not times:
        return ""
    stopped = sum(row["stopped"] for row in races if "times" in row)
    return (
        f"- {title}: ptxbisect reaches its final size {'at least ' if stopped else ''}"
        f"{statistics.geometric_mean(times):.1f} times sooner, as the geometric mean of"
        f" {len(times)} of {len(races)} cases; the cap stopped it on {stopped}."
    )


def peers(results: Results) -> str:
    rows: Rows = {}
    races: dict[str, list[Row]] = {lane: [] for lane in LANES}
    for key, peer in sorted(results.rows("peers").items()):
        case, lane = key.split("/")
        if lane == OURS:
            continue
        ours = results.rows("peers")[f"{case}/{OURS}"]
        rows.setdefault(f"{case}: **ptxbisect**", ours)
        raced = race(peer, ours)
        rows[f"{case}: {LANES[lane]}"] = raced
        races[lane].append(raced)
    wall: Column = ("Wall s", lambda row: WALL[1](row) + (" (cap)" if row.get("stopped") else ""))
    sooner: Column = ("Times sooner", lambda row: str(row.get("verdict", "")))
    summaries = [lane_summary(LANES[lane], races[lane]) for lane in LANES]
    return paragraphs(
        table("Case and reducer", rows, [wall, CPU, COMPILES, TOKENS, PEAK, sooner]),
        "\n".join(filter(None, summaries)),
        "![Tokens left over time, for each case and reducer](benchmark.svg)",
    )


def slowdown(row: Row) -> float:
    return float(row["seconds"] / row["usual"]["seconds"])


def jobs(results: Results) -> str:
    rows = results.rows("jobs")
    columns: list[Column] = [
        ("`-j1` s", WALL[1]),
        ("`-jN` s", lambda row: f"{row['usual']['seconds']:.1f}"),
        ("N", lambda row: str(row["usual"]["jobs"])),
        ("Speed-up", lambda row: f"{slowdown(row):.2f}"),
    ]
    gains = [slowdown(row) for row in finished(rows).values()]
    mean = f"The geometric mean is {statistics.geometric_mean(gains):.2f}." if gains else ""
    return paragraphs(table("Case", rows, columns), mean)


def full(results: Results) -> str:
    def added(row: Row) -> float:
        return float(row["seconds"] - row["usual"]["seconds"])

    columns: list[Column] = [
        ("`--reduce-only` s", lambda row: f"{row['usual']['seconds']:.1f}"),
        ("Full run s", WALL[1]),
        ("Added s", lambda row: f"{added(row):.1f}"),
        ("Added cost", lambda row: f"{added(row) / row['usual']['one_compile']:.0f}"),
        ("Workarounds", lambda row: str(row["workarounds"])),
    ]
    return table("Case", results.rows("full"), columns)


def growth(results: Results, section: str) -> str:
    rows = results.rows(section)
    summary = ""
    if len(finished(rows)) == 2:
        small, large = rows.values()
        compiles, time, memory = (
            large[key] / max(small[key], 0.01) for key in ("compiles", "own_seconds", "own_peak_mb")
        )
        summary = (
            f"Ten times the input takes {compiles:.1f} times the compiles, {time:.1f} times our"
            f" own CPU time and {memory:.1f} times our own memory."
        )
    costs: list[Column] = [("Cost", lambda row: f"{cost(row):.1f}")] if section == "kernels" else []
    columns = [WALL, *costs, COMPILES, TOKENS, OWN_TIME, OWN_PEAK]
    return paragraphs(table("Input", rows, columns), summary)


def cores(results: Results) -> str:
    rows = results.rows("cores")
    summary = ""
    if len(finished(rows)) == 2:
        one, many = sorted(rows.values(), key=lambda row: row["jobs"])
        summary = f"`-j{many['jobs']}` is {one['seconds'] / many['seconds']:.1f} times as fast."
    return paragraphs(table("Jobs", rows, [WALL, CPU, COMPILES, TOKENS]), summary)


def script(results: Results, name: str) -> str:
    row = results.rows(name)["output"]
    return paragraphs(row["markdown"], *(f"{fault}." for fault in row["faults"]))
