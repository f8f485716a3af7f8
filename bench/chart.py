"""The README's chart: each build's speed on each target, as SVG."""

from bench.report import Grid

BUILDS = {
    "asan": ("afl-clang-fast with ASan", "#d1603d"),
    "rettoken-fork": ("rettoken, executor=fork", "#8fb8de"),
    "rettoken": ("rettoken", "#1f6fb2"),
}
WIDTH, HEIGHT, LEFT, TOP, BOTTOM, BAR = 760, 300, 16, 72, 270, 30


def chart(ratios: Grid) -> str:
    """`ratios` are executions a second over those of the plain build."""
    builds = [build for build in BUILDS if build in ratios]
    targets = list(ratios[builds[0]])
    scale = (BOTTOM - TOP) / max(1, *(v for build in builds for v in ratios[build].values()))
    step = (WIDTH - 2 * LEFT) / len(targets)
    parts = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        _text(LEFT, 22, "Executions a second; the dashed line is no sanitizer at all", "start", 14),
    ]
    for index, build in enumerate(builds):
        label, colour = BUILDS[build]
        parts.append(_bar(LEFT + 200 * index, 34, 12, 12, colour))
        parts.append(_text(LEFT + 200 * index + 18, 44, label, "start"))
        for place, target in enumerate(targets):
            x = LEFT + step * (place + 0.5) + BAR * (index - len(builds) / 2)
            ratio = ratios[build][target]
            parts.append(_bar(x, BOTTOM - ratio * scale, BAR - 2, ratio * scale, colour))
            figure = f"{ratio:.2f}" if ratio < 1 else f"{ratio:.1f}"
            parts.append(_text(x + BAR / 2 - 1, BOTTOM - max(ratio, 1) * scale - 4, figure))
    parts += (_text(LEFT + step * (n + 0.5), BOTTOM + 18, name) for n, name in enumerate(targets))
    line = f"M{LEFT} {BOTTOM - scale:.1f}H{WIDTH - LEFT}"
    parts.append(f'<path d="{line}" stroke="#222" stroke-dasharray="4"/>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    return "\n".join([f'{head} font-family="sans-serif">', *parts, "</svg>\n"])


def _bar(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width}" height="{height:.1f}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", size: int = 12) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">{text}</text>'
