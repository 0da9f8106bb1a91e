"""Writes the encrypted, variant and geometry files of parquet/. Needs what internal/bench/peers installs, and its SPARK_JARS."""

import base64
import gzip
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe

HERE = Path(__file__).resolve().parent
FOLDER = HERE / "parquet"
ACCOUNTS = [{"id": i, "pin": f"pin-{i % 40}" if i % 7 else None, "visits": [i % 5 + k for k in range(i % 3)]} for i in range(600)]
SHAPES = ["POINT (30 10)", "LINESTRING (30 10, 10 30, 40 40.5)", "POLYGON ((0 0, 9 0, 9 9, 0 0), (1 1, 2 1, 2 2, 1 1))", None,
          "MULTIPOINT (1 2, 3 4)", "GEOMETRYCOLLECTION (POINT (-4 6), LINESTRING (4 6, 7 10))", "POINT EMPTY", "POINT Z (1 2 3)"]


def record(name: str, rows: list[dict[str, Any]], args: list[str], origin: str, oracle: str, about: str) -> None:
    expected = f"expected/{name}.jsonl.gz"
    (FOLDER / expected).write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode(), mtime=0))
    case = {"file": name, "args": args, "rows": len(rows), "expected": expected, "every": 1, "check": "clean",
            "origin": "written with " + origin, "oracle": oracle, "about": about}
    others = [line for line in (FOLDER / "cases.jsonl").read_text().splitlines() if json.loads(line)["file"] != name]
    (FOLDER / "cases.jsonl").write_text("\n".join([*others, json.dumps(case)]) + "\n")


def key(name: str, secret: bytes) -> list[str]:
    return ["--key", f"{name}={base64.b64encode(secret).decode()}"]


def write_java() -> None:
    subprocess.run(["java", "-cp", os.environ["SPARK_JARS"] + "/*", HERE / "EncryptedSamples.java", FOLDER], check=True)
    footer, pin = b"footer key 01234", b"pin key 0123456789abcdef"
    for name, args, about in [
        ("footer", key("kf", footer) + key("kpin", pin), "an encrypted footer, with keys named by their metadata"),
        ("signed-ctr-v2", key("footer", footer) + key("pin", pin), "a signed footer, CTR pages, and levels in the clear"),
        ("prefix-v2", [*key("footer", footer), "--aad-prefix", "accounts.0"], "one key, and a prefix that is not stored"),
    ]:
        record(f"encrypted-{name}.parquet", ACCOUNTS, args, "parquet-java 1.16", "the rows given to the writer", about)


def write_arrow() -> None:
    made: list[str] = []

    class Recorder(pe.KmsClient):
        """Notes the random keys that pyarrow makes."""

        def wrap_key(self, secret: bytes, master: str) -> str:
            made.extend(key(master, secret))
            return master

    settings = pe.EncryptionConfiguration(footer_key="footer", column_keys={"pin": ["pin"]}, double_wrapping=False)
    properties = pe.CryptoFactory(lambda _: Recorder()).file_encryption_properties(pe.KmsConnectionConfig(), settings)
    pq.write_table(pa.Table.from_pylist(ACCOUNTS), FOLDER / "encrypted-arrow-v2.parquet", encryption_properties=properties, store_schema=False,
                   data_page_version="2.0", max_rows_per_page=200, write_page_checksum=True)
    record("encrypted-arrow-v2.parquet", ACCOUNTS, made, "pyarrow 24", "the rows given to the writer", "levels inside the module, and checksums")


def write_variants() -> None:
    def event(i: int) -> Any:
        usual = {"kind": ["view", "buy"][i % 2], "n": i if i % 9 else "many", "tags": ["a", None, "é" * 40][:i % 4], "at": {"x": i / 4, "ok": i % 3 == 0}}
        return [usual | ({f"extra{i % 4}": [i, {"deep": -i}]} if i % 5 == 0 else {}), None, f"text {i}", [1, [2], {}]][max(i % 20 - 16, 0)]

    events = [json.loads(json.dumps(event(i), sort_keys=True)) for i in range(400)]
    db, path = duckdb.connect(), FOLDER / "variant-shredded.parquet"
    db.register("given", pa.table({"id": range(400), "text": [json.dumps(e) for e in events]}))
    shredding = 'STRUCT(kind VARCHAR, n BIGINT, tags VARCHAR[], "at" STRUCT(ok BOOLEAN))'
    db.execute(f"COPY (SELECT id, text::JSON::VARIANT AS v FROM given) TO '{path}' (FORMAT parquet, SHREDDING {{'v': '{shredding}'}})")
    record(path.name, [{"id": i, "v": e} for i, e in enumerate(events)], [], "DuckDB 1.5", "the rows given to the writer", "a partly shredded variant")

    # Spark takes a number with a point for a decimal, and one with an exponent for a double.
    texts = [re.sub(r"(\d\.\d+)", r"\1e0", json.dumps(e)) for e in events[:60]]
    job = """
import json, sys, pyspark.sql
spark = pyspark.sql.SparkSession.builder.master("local[1]").config("spark.sql.variant.writeShredding.enabled", "false").getOrCreate()
spark.createDataFrame(enumerate(json.load(sys.stdin)), "id int, text string").selectExpr(
    "id", "parse_json(text) AS v", "array_repeat(parse_json(text), id % 3) AS many"
).write.options(**{"parquet.writer.version": "v2", "parquet.enable.dictionary": "false"}).parquet(sys.argv[1])"""
    with tempfile.TemporaryDirectory() as scratch:
        python = Path(os.environ["SPARK_JARS"]).parents[4] / "bin/python"
        subprocess.run([python, "-c", job, "out"], input=json.dumps(texts), text=True, check=True, cwd=scratch, env=os.environ | {"PYSPARK_PYTHON": str(python)})
        shutil.copy(next(Path(scratch, "out").glob("*.parquet")), FOLDER / "variant-spark.parquet")
    rows = [{"id": i, "v": e, "many": [e] * (i % 3)} for i, e in enumerate(events[:60])]
    record("variant-spark.parquet", rows, [], "Spark 4.1", "the rows given to the writer", "variants that are not shredded, alone and in a list, front-coded")


def write_shapes() -> None:
    db, path = duckdb.connect(), FOLDER / "geometry.parquet"
    db.register("given", pa.table({"text": SHAPES}))
    db.execute(f"COPY (SELECT text::GEOMETRY AS shape FROM given) TO '{path}' (FORMAT parquet, GEOPARQUET_VERSION 'NONE')")
    rows = [{"shape": shape and base64.b64encode(shape).decode()} for shape in pq.read_table(path)["shape"].to_pylist()]
    record(path.name, rows, [], "DuckDB 1.5", "pyarrow", "shapes, with a bounding box and their types")


if __name__ == "__main__":
    write_java()
    write_arrow()
    write_variants()
    write_shapes()
