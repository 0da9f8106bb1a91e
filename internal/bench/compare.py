"""Times strata beside the fastest peers: compare.py DIR [--strata BINARY] [--match TEXT] [--runs N].

DIR holds the files of make_files.py and HadoopFiles.java. Run it with the Python that has the peers;
duckdb and orc-* are taken from beside that Python. Contenders run in turn, output goes to /dev/null,
and the median is quoted. Commands are timed as whole processes. For the bulk jobs, Python and Java
peers are timed from after their start-up, which favours them. Exits 1 where a ratio falls short of its goal.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet

HERE = Path(__file__).resolve().parent
IMPORTS = {"polars": "import polars as pl", "fastavro": "import fastavro",
           "pyarrow": "import pyarrow.parquet as pq, pyarrow.orc as orc, pyarrow.csv as csv"}
HIVE_SCHEMA = ("event_id bigint, at timestamp, user_id int, country string, status string, "
               "score double, price decimal(12,2), quantity int, url string, mobile boolean")


@dataclass
class Contender:
    name: str
    argv: list[str]
    times_itself: bool = False

    def run(self, folder: Path) -> tuple[float, int]:
        """Seconds and peak MiB."""
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *self.argv], cwd=folder, text=True, check=False,
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{self.name}: {done.stderr[:300].strip()}")
        said = done.stderr.split()
        return float(said[-2]) if self.times_itself else seconds, int(said[-1]) >> 10


@dataclass
class Job:
    name: str
    strata: str
    goal: float  # fastest peer's time over strata's
    peers: list[Contender]


def tool(*argv: str) -> Contender:
    return Contender(argv[0], [str(Path(sys.executable).parent / argv[0]), *argv[1:]])


def duckdb(sql: str) -> Contender:
    return tool("duckdb", "-c", f"SET autoinstall_known_extensions=false; {sql}")


def python(name: str, code: str, bulk: bool = True) -> Contender:
    script = f"import sys, time\n{IMPORTS[name]}\nt = time.perf_counter()\n{code}\nprint(time.perf_counter() - t, file=sys.stderr)"
    return Contender(name, [sys.executable, "-c", script], times_itself=bulk)


def hadoop(file: str, folder: Path) -> list[Contender]:
    jars = os.environ.get("SPARK_JARS")
    if not jars:
        return []
    if not (folder / "HadoopFiles.class").exists():
        subprocess.run(["javac", "-proc:none", "-cp", f"{jars}/*", "-d", folder, HERE / "HadoopFiles.java"], check=True)
    java = f"java --add-opens=java.base/java.net=ALL-UNNAMED -cp {shlex.quote(f'.:{jars}/*')} HadoopFiles scan {file}"
    # `scan` ends its line with "1.23 s", which leaves out Java's start.
    return [Contender("hadoop", ["bash", "-o", "pipefail", "-c", java + " | awk '{print $(NF-1)}' >&2"], times_itself=True)]


def jobs(folder: Path) -> list[Job]:
    deep = pyarrow.parquet.read_metadata(folder / "events.parquet").num_rows * 4 // 5
    listed = [
        Job("open small.parquet", "meta small.parquet", 2, [duckdb("FROM parquet_file_metadata('small.parquet')")]),
        Job("open wide.parquet", "meta wide.parquet", 2, [
            duckdb("FROM parquet_file_metadata('wide.parquet')"), python("pyarrow", "pq.read_metadata('wide.parquet')"),
            python("polars", "pl.read_parquet_schema('wide.parquet')")]),
        Job("open events.orc", "meta events.orc", 1, [tool("orc-metadata", "events.orc")]),
        Job("head events.parquet", "cat events.parquet --limit 20", 2, [duckdb("FROM 'events.parquet' LIMIT 20")]),
        Job("seek events.parquet", f"cat events.parquet --skip {deep} --limit 20", 2, [
            duckdb(f"FROM read_parquet('events.parquet', file_row_number=true) WHERE file_row_number BETWEEN {deep} AND {deep + 19}"),
            python("polars", f"print(pl.scan_parquet('events.parquet').slice({deep}, 20).collect())", bulk=False)]),
        Job("filter events.parquet", "cat events.parquet --where user_id=77777", 1, [
            duckdb("FROM 'events.parquet' WHERE user_id = 77777"),
            python("polars", "pl.scan_parquet('events.parquet').filter(pl.col('user_id') == 77777).collect()")]),
    ]
    for file in ("events.parquet", "nested.parquet"):
        listed.append(Job(f"jsonl {file}", f"cat {file} --format jsonl", 2, [
            duckdb(f"COPY (FROM '{file}') TO '/dev/stdout' (FORMAT json)"),
            python("polars", f"pl.scan_parquet('{file}').sink_ndjson(sys.stdout.buffer)")]))
        listed.append(Job(f"check {file}", f"check {file}", 1, [
            python("pyarrow", f"for _ in pq.ParquetFile('{file}').iter_batches(): pass"),
            python("polars", f"pl.read_parquet('{file}')")]))
    listed += [
        Job("csv events.parquet", "cat events.parquet --format csv", 2, [
            duckdb("COPY (FROM 'events.parquet') TO '/dev/stdout' (FORMAT csv)"),
            python("polars", "pl.scan_parquet('events.parquet').sink_csv(sys.stdout.buffer)")]),
        Job("jsonl events.orc", "cat events.orc --format jsonl", 4, [tool("orc-contents", "events.orc")]),
        Job("check events.orc", "check events.orc", 2, [
            tool("orc-scan", "events.orc"), python("pyarrow", "orc.read_table('events.orc')")]),
        Job("jsonl events.avro", "cat events.avro --format jsonl", 2, [
            python("polars", "pl.read_avro('events.avro').write_ndjson(sys.stdout.buffer)")]),
        Job("check events.avro", "check events.avro", 2, [python("polars", "pl.read_avro('events.avro')")]),
        Job("check events.csv", "check events.csv", 1, [
            python("polars", "pl.read_csv('events.csv', infer_schema=False)"), python("pyarrow", "csv.read_csv('events.csv')")]),
    ]
    for file, serde in (("events.seq", "text"), ("events.rc", "lazybinary")):
        if (folder / file).exists():
            listed.append(Job(f"check {file}", f"check {file} --serde {serde} --schema '{HIVE_SCHEMA}'", 4, hadoop(file, folder)))
    return [job for job in listed if job.peers]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--strata", help="without it, only the peers are timed")
    parser.add_argument("--match", default="")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    short, verdicts = 0, []
    for job in (job for job in jobs(options.folder) if options.match in job.name):
        contenders = list(job.peers)
        if options.strata:
            contenders.append(Contender("strata", [os.path.abspath(shutil.which(options.strata)), *shlex.split(job.strata)]))
        rounds = [[contender.run(options.folder) for contender in contenders] for _ in range(options.runs)]
        medians = [statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds)]
        line = ", ".join(f"{c.name} {1000 * s:,.0f} ms {mib} MiB" for c, s, (_, mib) in zip(contenders, medians, rounds[-1]))
        if options.strata:
            ratio = min(medians[:-1]) / medians[-1]
            short += ratio < job.goal
            verdicts.append(f"{job.name} {ratio:.2f}x (goal {job.goal}x)")
            line += f"  => {ratio:.2f}x, goal {job.goal}x"
        print(f"{job.name:24}{line}", flush=True)
    print(f"{short} short: {'; '.join(verdicts)}" if verdicts else "strata was not timed")
    return int(short > 0 or bool(options.strata) and not verdicts)


if __name__ == "__main__":
    sys.exit(main())
