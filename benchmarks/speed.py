"""Every timing beside its peer, with peak memory and the machine. Run it on a quiet machine."""

import importlib
import os
import platform
from pathlib import Path

import growth
from common import alone, arguments, show

AREAS = sorted(
    path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py")
)


def rows_of(area, data):
    return importlib.import_module(f"speed_{area}").rows(data)


def described(row, peak):
    peer = row.get("peer_s")
    return {
        "work": row["work"],
        "ours s": f"{row['ours_s']:.3g}",
        "beside": row.get("beside") or "",
        "peer s": f"{peer:.3g}" if peer else "",
        "times faster": f"{peer / row['ours_s']:,.1f}" if peer else "",
        "peak MB": peak,
    }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=[*AREAS, "growth"], default=[*AREAS, "growth"])
    options = parser.parse_args()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    print(
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB, "
        f"Python {platform.python_version()}"
    )
    for area in options.only:
        if area == "growth":
            show("growth", growth.table(), 1)
        else:
            rows, peak = alone(rows_of, area, options.data)
            show(area, [described(row, peak) for row in rows])
