"""Writes the samples that are built into strata: the first orders of make_samples.py, in every format.

    python testdata/make_teaching_samples.py JARS

Needs pyarrow, fastavro and a JDK. JARS is the jars folder of pyspark 4, which has Hadoop and Hive.
"""

import bz2
import csv
import gzip
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
from make_samples import HERE, PARQUET_ENCODINGS, avro_schema, orders

OUT = HERE.parent / "internal" / "learn" / "samples"
ROWS, GROUP_ROWS, PAGE_ROWS = 960, 320, 80


def write_parquet(table: pa.Table, name: str, **options: object) -> None:
    encodings = {**PARQUET_ENCODINGS, "note": "DELTA_LENGTH_BYTE_ARRAY", "gift": "RLE"}
    pq.write_table(
        table, OUT / name, compression="none", row_group_size=GROUP_ROWS, max_rows_per_page=PAGE_ROWS,
        use_dictionary=["status", "city", "points", "items.list.element.sku", "items.list.element.quantity"],
        column_encoding={column: encoding for column, encoding in encodings.items() if column in table.column_names},
        store_decimal_as_integer=True, store_schema=False, write_page_index=True, write_page_checksum=True, **options)


def write_orc(table: pa.Table, name: str, compression: str) -> None:
    pyarrow.orc.write_table(
        table, OUT / name, compression=compression, compression_strategy="compression", batch_size=GROUP_ROWS, stripe_size=1,
        row_index_stride=PAGE_ROWS, dictionary_key_size_threshold=0.5)


def write_avro(table: pa.Table) -> None:
    with (OUT / "orders.avro").open("wb") as out:
        fastavro.writer(out, avro_schema(), table.to_pylist(), sync_marker=random.Random(7).randbytes(16))


def as_text(table: pa.Table) -> list[dict[str, Any]]:
    """The rows, with the values that JSON has no type for spelled as people would."""
    return [{**row, "placed_at": f"{row['placed_at']:%Y-%m-%dT%H:%M:%SZ}", "price": float(row["price"]),
             "weight_kg": round(row["weight_kg"], 2)} for row in table.to_pylist()]


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def write_json(rows: list[dict[str, Any]]) -> None:
    (OUT / "orders.jsonl").write_text("".join(compact(row) + "\n" for row in rows), encoding="utf-8")
    (OUT / "orders.json").write_text("[\n" + ",\n".join(map(compact, rows)) + "\n]\n", encoding="utf-8")


def write_csv(rows: list[dict[str, Any]]) -> None:
    with (OUT / "orders.csv").open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows({**row, "gift": compact(row["gift"]), "items": None if row["items"] is None else compact(row["items"])}
                         for row in rows)
    text = (OUT / "orders.csv").read_bytes()
    (OUT / "orders.csv.gz").write_bytes(gzip.compress(text, mtime=0))
    (OUT / "orders.csv.bz2").write_bytes(bz2.compress(text))


def add_element(parent: ElementTree.Element, name: str, value: object) -> None:
    if value is None:
        return
    element = ElementTree.SubElement(parent, name)
    if isinstance(value, dict):
        for key, part in value.items():
            add_element(element, key, part)
    elif isinstance(value, list):
        for part in value:
            add_element(element, "item", part)
    else:
        element.text = value if isinstance(value, str) else compact(value)


def write_xml(rows: list[dict[str, Any]]) -> None:
    root = ElementTree.Element("orders")
    for row in rows:
        add_element(root, "order", row)
        root.text = root[-1].tail = "\n"
    ElementTree.ElementTree(root).write(OUT / "orders.xml", encoding="utf-8", xml_declaration=True)


def write_damaged() -> None:
    """Copies as a disk and an interrupted upload leave them."""
    parquet, avro = bytearray((OUT / "orders.parquet").read_bytes()), (OUT / "orders.avro").read_bytes()
    (OUT / "cut.parquet").write_bytes(parquet[:len(parquet) * 6 // 10])
    (OUT / "cut.avro").write_bytes(avro[:len(avro) * 6 // 10])
    prices = pq.read_metadata(OUT / "orders.parquet").row_group(1).column(4)
    parquet[prices.data_page_offset + prices.total_compressed_size * 3 // 8] ^= 0x10
    (OUT / "flipped.parquet").write_bytes(parquet)


def write_evolved(table: pa.Table) -> None:
    """A few orders, as three releases of one program would write them."""
    rows = table.select(["order_id", "city", "points", "note"]).slice(16, 8).to_pylist()
    first: list[dict[str, Any]] = [
        {"name": "order_id", "type": "long"}, {"name": "city", "type": "string"}, {"name": "points", "type": "int"},
        {"name": "note", "type": ["null", "string"], "default": None}]
    second = [first[0], {"name": "town", "type": "string", "aliases": ["city"]}, {"name": "points", "type": "long"},
              {"name": "channel", "type": "string", "default": "web"}]
    third = [*first, {"name": "shop", "type": "int"}]
    for release, fields in enumerate([first, second, third], 1):
        with (OUT / f"release{release}.avro").open("wb") as out:
            fastavro.writer(out, {"type": "record", "name": "Order", "fields": fields},
                            [{**row, "town": row["city"], "channel": "web", "shop": 1} for row in rows],
                            sync_marker=random.Random(release).randbytes(16))


def main(jars: Path) -> None:
    table = orders().slice(0, ROWS)
    write_parquet(table, "orders.parquet", bloom_filter_options={"city": {"ndv": 16, "fpp": 0.05}},
                  sorting_columns=[pq.SortingColumn(0)])
    write_parquet(table.take(random.Random(7).sample(range(ROWS), ROWS)), "shuffled.parquet")
    for name, codec in (("plain", "none"), ("snappy", "snappy"), ("gzip", "gzip"), ("zstd", "zstd")):
        # With no encoding, so that the codec's work is seen on its own.
        pq.write_table(table, OUT / f"orders.{name}.parquet", compression=codec, use_dictionary=False,
                       store_decimal_as_integer=True, store_schema=False)
    write_orc(table, "orders.orc", "uncompressed")
    write_orc(table, "orders.zlib.orc", "zlib")
    write_avro(table)
    write_damaged()
    write_evolved(table)
    for write in (write_json, write_csv, write_xml):
        write(as_text(table))
    subprocess.run(["java", "--add-opens=java.base/java.net=ALL-UNNAMED", "-cp", f"{jars}/*",
                    HERE / "HadoopSamples.java", OUT], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
