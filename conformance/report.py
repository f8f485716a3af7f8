"""Print the results as Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from .model import version
from .verdict import Row, Verdict


def markdown(rows: list[Row], tools: list[str]) -> Iterator[str]:
    yield f"Compiler: {version('gcc')}\n"
    yield from _table(rows, tools)
    sections: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        if row.verdict != Verdict.PASSED:
            sections[f"{row.tool}: {row.verdict}"].append(_item(row))
        elif row.note:
            stale = f"- `{row.result.name}`: {row.note}"
            sections[f"{row.tool}: listed as an exception, but passing"].append(stale)
    for title, items in sorted(sections.items()):
        yield f"\n## {title}\n"
        yield from items


def _table(rows: list[Row], tools: list[str]) -> Iterator[str]:
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        name = row.result.name
        groups[name if name.startswith("projects/") else name.split("/")[0]].append(row)
    yield "| Suite | " + " | ".join(f"{tool} | CPU s" for tool in tools) + " |"
    yield "|---|" + "---|--:|" * len(tools)
    for group, members in sorted(groups.items()):
        cells = (_cells([row for row in members if row.tool == tool]) for tool in tools)
        yield f"| {group} | {' | '.join(cells)} |"


def _cells(rows: list[Row]) -> str:
    counts = Counter(row.verdict for row in rows)
    parts = [f"{counts.pop(Verdict.PASSED, 0)} of {len(rows)} passed"]
    parts += [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
    return f"{', '.join(parts)} | {sum(row.cpu_seconds for row in rows):.0f}"


def _item(row: Row) -> str:
    result = row.result
    if row.verdict == Verdict.EXCUSED:
        return f"- `{result.name}`: {row.note}"
    line = f"- `{result.name}`: " + "; ".join(
        filter(None, [result.status, result.detail, row.note])
    )
    if row.verdict == Verdict.FAILED:
        line += f"\n  - reproduce: `{result.command}`\n  - log: `{row.log}`"
    return line
