"""Times every command and tab on each file of a folder, once: survey.py DIR --strata BINARY [--match TEXT] [--tabs].

Prints a Markdown table. Commands that read every value are given in MB of JSON Lines a second, so
that formats and codecs compare; the others in milliseconds. The last column is the highest peak of memory.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from compare import HERE, Contender

TABS = {"Overview": "j*5", "Layout": "2 j*3 right j right j right j right G", "Data": "3 pgdown*3 l*5 G", "Columns": "4 j*5 enter j*3", "Plan": "5", "Check": "6"}


def commands(strata: str, file: Path) -> dict[str, str]:
    def ask(*argv: str) -> str:
        return subprocess.run([strata, argv[0], file, *argv[1:]], capture_output=True, text=True, check=True).stdout

    rows = json.loads(ask("meta", "--count", "--json"))["rows"]
    column, value = next(iter(json.loads(ask("cat", "--skip", str(rows // 2), "--limit", "1")).items()))
    where = f"{column} = " + (f"'{value}'" if isinstance(value, str) else str(value))
    size = int(subprocess.run(["bash", "-c", '"$0" cat "$1" | wc -c', strata, file], capture_output=True, check=True).stdout)
    quick = {"meta": ["meta"], "schema": ["schema"], "tree": ["tree"], "hex": ["hex", "--offset", str(file.stat().st_size // 2), "--length", "256"],
             "head": ["cat", "--limit", "20"], "seek": ["cat", "--skip", str(rows * 4 // 5), "--limit", "20"],
             "locate": ["locate", "--row", str(rows // 2), "--column", column], "stats": ["stats"], "sizes": ["sizes"],
             "plan": ["plan", "--where", where], "where": ["cat", "--where", where]}
    bulk = {"jsonl": ["cat"], "csv": ["cat", "--format", "csv"], "check": ["check"], "diff": ["diff", str(file), "--data"]}
    cells, peak, hungriest = {}, 0, ""
    for name, argv in (quick | bulk).items():
        try:
            seconds, mib = Contender(name, [strata, argv[0], str(file), *argv[1:]]).run(file.parent)
        except RuntimeError:  # such as stats, for a format that stores none
            cells[name] = "–"
            continue
        cells[name] = f"{size / seconds / 1e6:,.0f}" if name in bulk else f"{1000 * seconds:,.0f}"
        peak, hungriest = max((peak, hungriest), (mib, name))
    return cells | {"MiB": f"{peak} ({hungriest})"}


def tabs(strata: str, file: Path) -> dict[str, str]:
    reports = {}
    for tab, keys in TABS.items():
        done = subprocess.run([sys.executable, HERE / "screen.py", "--until", "Overview", "--keys", keys, "--", strata, file], capture_output=True, text=True, check=True)
        reports[tab] = json.loads(done.stdout)
    return ({"first frame": str(reports["Overview"]["first_frame_ms"])} | {tab: f"{report.get('key_worst_ms', 0):.0f}" for tab, report in reports.items()}
            | {"MiB": str(max(report["peak_mib"] for report in reports.values()))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--strata", required=True, type=os.path.abspath)
    parser.add_argument("--match", default="")
    parser.add_argument("--tabs", action="store_true", help="time the explorer's slowest key in each tab instead")
    options = parser.parse_args()
    files = sorted((file for file in options.folder.iterdir() if options.match in file.name), key=lambda file: (file.suffix, file.name))
    for number, file in enumerate(files):
        cells = {"file": file.name, "MB": f"{file.stat().st_size / 1e6:,.0f}"} | (tabs if options.tabs else commands)(options.strata, file)
        if number == 0:
            print("|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")
        print("|", " | ".join(cells.values()), "|", flush=True)


if __name__ == "__main__":
    main()
