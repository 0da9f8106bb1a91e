"""Writes files of awkward shapes for survey.py: make_shapes.py DIR [ROWS] [SEED]. Needs what make_files.py needs."""

import gzip
import shutil
import sys
from pathlib import Path

import fastavro
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet as pq
from make_files import AVRO_SCHEMA, events, nested, pick


def long_strings(rows: int, rng: np.random.Generator) -> pa.Table:
    words = pick([f"word{i}" for i in range(5000)] + ["naïve", '"quoted"'], rows * 1000, rng)
    lines = pa.ListArray.from_arrays(np.arange(0, rows * 1000 + 1, 1000, dtype=np.int32), words)
    return pa.table({"id": np.arange(rows), "body": pc.binary_join(lines, " ").cast(pa.large_string())})


def deep(rows: int, rng: np.random.Generator) -> pa.Table:
    offsets = [np.concatenate([[0], rng.integers(0, 4, rows).cumsum()])]
    while len(offsets) < 6:
        offsets.append(np.concatenate([[0], rng.integers(0, 4, offsets[-1][-1]).cumsum()]))
    values = pa.array(rng.integers(0, 1000, offsets[-1][-1]))
    for level in reversed(offsets):
        tags = pa.array(rng.integers(0, 9, len(values)))
        values = pa.ListArray.from_arrays(level.astype(np.int32), pa.StructArray.from_arrays([tags, values], ["tag", "below"]))
    return pa.table({"id": np.arange(rows), "tree": values})


def sparse(rows: int, rng: np.random.Generator) -> pa.Table:
    return pa.table({"id": np.arange(rows)} | {f"c{i}": pa.array(rng.integers(0, 10**6, rows), mask=rng.random(rows) < 0.99) for i in range(50)})


def main() -> None:
    folder = Path(sys.argv[1])
    rows = int(sys.argv[2]) if len(sys.argv) > 2 else 2_000_000
    rng = np.random.default_rng(int(sys.argv[3]) if len(sys.argv) > 3 else 2)
    folder.mkdir(parents=True, exist_ok=True)
    table = events(rows, rng)

    shapes = {"5000-columns": pa.table({"id": np.arange(rows // 500)} | {f"c{i}": rng.integers(0, 1000, rows // 500) for i in range(4999)}),
              "long-strings": long_strings(rows // 50, rng), "deep": deep(rows // 4, rng), "mostly-null": sparse(rows, rng)}
    for name, shape in shapes.items():
        pq.write_table(shape, folder / f"{name}.parquet")
        pyarrow.orc.write_table(shape, folder / f"{name}.orc", compression="snappy")
    pq.write_table(table.slice(0, rows // 2), folder / "50000-groups.parquet", row_group_size=rows // 100_000)
    with pq.ParquetWriter(folder / "one-group.parquet", table.schema) as writer:
        writer.write_table(pa.concat_tables([table] * 16), row_group_size=16 * rows)
    delta = dict.fromkeys(["event_id", "at", "user_id", "quantity"], "DELTA_BINARY_PACKED")
    strings = {"url": "DELTA_BYTE_ARRAY", "country": "DELTA_LENGTH_BYTE_ARRAY", "status": "DELTA_BYTE_ARRAY"}
    pq.write_table(table, folder / "delta-split.parquet", use_dictionary=False, data_page_version="2.0",
                   column_encoding=delta | strings | dict.fromkeys(["score", "price"], "BYTE_STREAM_SPLIT"))
    for codec in ("none", "gzip", "zstd", "lz4", "brotli"):
        pq.write_table(table, folder / f"{codec}.parquet", compression=codec, compression_level=3 if codec in ("gzip", "brotli") else None)
    for codec in ("uncompressed", "zlib", "snappy", "lz4"):
        pyarrow.orc.write_table(table, folder / f"{codec}.orc", compression=codec)

    records = table.slice(0, rows // 4).to_pylist()
    for name, codec, interval in [("tiny-blocks", "snappy", 200), *((codec, codec, 64_000) for codec in ("null", "deflate", "zstandard", "bzip2", "xz"))]:
        with open(folder / f"{name}.avro", "wb") as out:
            fastavro.writer(out, AVRO_SCHEMA, records, codec=codec, sync_interval=interval)

    pyarrow.csv.write_csv(table, folder / "plain.csv")
    with open(folder / "plain.csv", "rb") as plain, gzip.open(folder / "gzip.csv.gz", "wb", compresslevel=3) as packed:
        shutil.copyfileobj(plain, packed)
    frame = pl.DataFrame(table.slice(0, rows // 2))
    frame.write_ndjson(folder / "flat.jsonl")
    frame.write_json(folder / "array.json")
    pl.DataFrame(nested(rows // 2, rng)).write_ndjson(folder / "nested.jsonl")
    with open(folder / "flat.xml", "w") as xml:
        xml.write("<events>\n")
        xml.writelines("<event>" + "".join(f"<{k}>{v}</{k}>" for k, v in row.items()) + "</event>\n" for row in records)
        xml.write("</events>\n")


if __name__ == "__main__":
    main()
