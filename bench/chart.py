"""The README's chart: the bugs that each side has found over time, as SVG."""

import statistics

from bench.measure.scores import Bug, found_by

SIDES = {
    "rettoken": ("rettoken", "#1f6fb2"),
    "rival": ("AFL++ and libFuzzer with Clang's ASan", "#d1603d"),
}
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 340, 44, 724, 64, 292
STEPS, TIME_TICKS, BUGS_A_TICK = 240, 6, 5


def chart(bugs: list[Bug]) -> str:
    """Draw each side's median trial as a line, and the range of its trials as a band."""
    counts = {
        side: [found_by(bugs, side, step / STEPS) for step in range(STEPS + 1)] for side in SIDES
    }
    most = max(max(steps[-1]) for steps in counts.values())
    scale = (BOTTOM - TOP) / max(1, most)
    programs, trials = len({bug.program for bug in bugs}), len(counts["rival"][0])
    title = f"Real bugs found in {programs} programs: the median and range of {trials} trials"
    parts = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        _text(LEFT, 22, title, "start", 14),
        *_axes(most, scale, max(bug.length for bug in bugs)),
    ]
    for index, (side, (label, colour)) in enumerate(SIDES.items()):
        low, middle, high = (
            [_point(step, pick(each) * scale) for step, each in enumerate(counts[side])]
            for pick in (min, statistics.median, max)
        )
        final = statistics.median(counts[side][-1])
        parts += [
            f'<polygon points="{" ".join(low + high[::-1])}" fill="{colour}" opacity="0.2"/>',
            f'<polyline points="{" ".join(middle)}" fill="none" stroke="{colour}"'
            ' stroke-width="2"/>',
            _text(RIGHT + 6, BOTTOM - final * scale + 4, f"{final:g}", "start"),
            f'<rect x="{LEFT + 100 * index}" y="34" width="12" height="12" fill="{colour}"/>',
            _text(LEFT + 100 * index + 18, 44, label, "start"),
        ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    return "\n".join([f'{head} font-family="sans-serif">', *parts, "</svg>\n"])


def _axes(most: int, scale: float, seconds: int) -> list[str]:
    parts = [_text((LEFT + RIGHT) / 2, BOTTOM + 38, "Seconds of one core, for each program")]
    for count in range(0, most + 1, BUGS_A_TICK):
        y = BOTTOM - count * scale
        parts.append(f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="#ddd"/>')
        parts.append(_text(LEFT - 8, y + 4, str(count), "end"))
    for share in (tick / TIME_TICKS for tick in range(TIME_TICKS + 1)):
        parts.append(_text(LEFT + (RIGHT - LEFT) * share, BOTTOM + 18, f"{seconds * share:.3g}"))
    return parts


def _point(step: int, height: float) -> str:
    return f"{LEFT + (RIGHT - LEFT) * step / STEPS:.0f},{BOTTOM - height:.0f}"


def _text(x: float, y: float, text: str, anchor: str = "middle", size: int = 12) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">{text}</text>'
