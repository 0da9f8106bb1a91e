"""Writes the orders samples beside this script. Needs pyarrow and fastavro. The values are made up."""

import datetime
import decimal
import random
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

HERE = Path(__file__).resolve().parent
ROWS = 20_000
STATUSES = ["shipped", "paid", "pending", "returned", "cancelled"]
CITIES = ["Lisbon", "Osaka", "Nairobi", "Lima", "Oslo", "Québec", "Kraków", "Hanoi", "Perth", "São Paulo", "東京"]
ROCKS = ["basalt", "flint", "granite", "marble", "quartz", "shale", "slate"]
NOTES = ["leave at the door", "gift wrap", "call first", "fragile"]
PARQUET_ENCODINGS = {"order_id": "DELTA_BINARY_PACKED", "placed_at": "DELTA_BINARY_PACKED",
                     "weight_kg": "BYTE_STREAM_SPLIT", "tracking": "DELTA_BYTE_ARRAY"}


def orders() -> pa.Table:
    """A table whose columns each suit a different encoding."""
    rng = random.Random(7)
    moment = datetime.datetime(2024, 3, 1, 8, tzinfo=datetime.UTC)
    rows = []
    for number in range(ROWS):
        moment += datetime.timedelta(seconds=rng.randrange(240))
        items = [{"sku": rng.choice(ROCKS) if rng.random() < 0.9 else None, "quantity": rng.randint(1, 6)}
                 for _ in range(rng.choice([0, 1, 1, 2, 2, 3]))]
        rows.append({
            "order_id": 100_000 + number,
            "placed_at": moment,
            "status": "shipped" if number % 1000 < 120 else rng.choices(STATUSES, [8, 5, 3, 2, 1])[0],
            "city": rng.choice(CITIES),
            "price": decimal.Decimal(rng.randrange(299, 30_000)) / 100,
            "weight_kg": round(rng.lognormvariate(0.5, 0.8), 2),
            "points": 100 + rng.randrange(60) if rng.random() < 0.97 else rng.randrange(5000, 9000),
            "gift": rng.random() < 0.1,
            "tracking": f"TRK-2024-{3 * number:06}",
            "note": rng.choice(NOTES) if rng.random() < 0.15 else None,
            "items": items if rng.random() < 0.97 else None,
        })
    item = pa.struct([("sku", pa.string()), pa.field("quantity", pa.int32(), nullable=False)])
    return pa.Table.from_pylist(rows, pa.schema([
        pa.field("order_id", pa.int64(), nullable=False), ("placed_at", pa.timestamp("ms", "UTC")),
        ("status", pa.string()), ("city", pa.string()), ("price", pa.decimal128(9, 2)), ("weight_kg", pa.float32()),
        ("points", pa.int32()), ("gift", pa.bool_()), ("tracking", pa.string()), ("note", pa.string()),
        ("items", pa.list_(pa.field("element", item, nullable=False))),
    ]))


def write_shop(table: pa.Table) -> None:
    """A partitioned folder, for the manual's examples."""
    for day in (1, 2):
        folder = HERE / "shop" / f"day=2024-03-0{day}"
        folder.mkdir(parents=True, exist_ok=True)
        pq.write_table(table.select(["order_id", "city", "price"]).slice(700 * (day - 1), 20), folder / "part-0.parquet", store_schema=False)


def write_parquet(table: pa.Table) -> None:
    pq.write_table(
        table, HERE / "orders.parquet", compression="zstd", row_group_size=5000, max_rows_per_page=1250,
        use_dictionary=["status", "city", "note", "points", "items.list.element.sku", "items.list.element.quantity"],
        column_encoding=PARQUET_ENCODINGS, store_decimal_as_integer=True, write_page_index=True, write_page_checksum=True,
        bloom_filter_options={"city": {"ndv": 64, "fpp": 0.05}})


def write_orc(table: pa.Table) -> None:
    pyarrow.orc.write_table(
        table, HERE / "orders.orc", compression="zstd", compression_strategy="compression", batch_size=5000, stripe_size=65_536,
        row_index_stride=1000, dictionary_key_size_threshold=0.5, bloom_filter_columns=[4], bloom_filter_fpp=0.05)


def avro_schema() -> dict[str, object]:
    item = {"type": "record", "name": "Item", "fields": [
        {"name": "sku", "type": ["null", "string"]}, {"name": "quantity", "type": "int"}]}
    types: dict[str, object] = {
        "order_id": "long", "placed_at": {"type": "long", "logicalType": "timestamp-millis"},
        "status": {"type": "enum", "name": "Status", "symbols": STATUSES}, "city": "string",
        "price": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}, "weight_kg": "float",
        "points": "int", "gift": "boolean", "tracking": "string", "note": ["null", "string"],
        "items": ["null", {"type": "array", "items": item}],
    }
    return {"type": "record", "name": "Order", "fields": [{"name": name, "type": of} for name, of in types.items()]}


def write_avro(table: pa.Table) -> None:
    with (HERE / "orders.avro").open("wb") as out:
        fastavro.writer(out, avro_schema(), table.to_pylist(), codec="deflate", sync_marker=bytes(range(0xA0, 0xB0)))


def write_skipping() -> None:
    """Columns that tempt a reader to skip wrongly: sorted, null-heavy, NaN and not ASCII, with every kind of index."""
    rng, rows = random.Random(11), range(3000)
    words = sorted(f"{city}{letter}" for city in CITIES for letter in "aéñ東😀")
    start = datetime.datetime(2023, 12, 31, 23, tzinfo=datetime.UTC)
    table = pa.table({
        "rising": [3 * row - 4000 for row in rows],
        "sparse": pa.array([row // 7 if row // 250 % 3 == 1 and rng.random() < 0.3 else None for row in rows], pa.int32()),
        "real": [float("nan") if row % 701 == 0 or 1200 <= row < 1300 else (row - 1500) / 8 for row in rows],
        "single": pa.array([-0.0 if row == 900 else None if row % 9 == 0 else (row - 900) / 10 for row in rows], pa.float32()),
        "word": [words[row * len(words) // len(rows)] if row % 13 else None for row in rows],
        "scattered": [rng.choice(words[row // 1000::3]) for row in rows],
        "money": pa.array([decimal.Decimal(rng.randrange(row - 1600, row - 1400)) / 100 for row in rows], pa.decimal128(12, 2)),
        "moment": pa.array([start + datetime.timedelta(microseconds=row * 2_500_001) for row in rows], pa.timestamp("us")),
        "inner": [None if row // 400 % 4 == 2 else {"n": row if row % 5 else None} for row in rows],
        "tags": [[rng.randrange(9) for _ in range(row % 4)] if row % 11 else None for row in rows],
    })
    filtered = ["rising", "real", "single", "word", "money", "moment"]
    pq.write_table(table.append_column("unsigned", pa.array([2**63 - 1500 + row for row in rows], pa.uint64())),
                   HERE / "parquet" / "skipping.parquet", compression="zstd", row_group_size=1000, max_rows_per_page=100, write_batch_size=50,
                   write_page_index=True, use_dictionary=["word", "scattered", "sparse"],
                   bloom_filter_options={name: {"ndv": 1000, "fpp": 0.05} for name in [*filtered, "unsigned"]})
    pyarrow.orc.write_table(table, HERE / "orc" / "skipping.orc", compression="zlib", batch_size=1000, stripe_size=1024, row_index_stride=200,
                            dictionary_key_size_threshold=0.5, bloom_filter_columns=[1 + table.column_names.index(name) for name in filtered])


def write_long() -> None:
    """Many rows in few bytes."""
    rows = range(300_000)
    pq.write_table(pa.table({"row": rows, "cycle": [row % 70_000 for row in rows]}), HERE / "parquet" / "long.parquet", compression="zstd",
                   row_group_size=130_000, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED", write_page_checksum=True)
    # Every page's bounds take in the rare value 1.
    marks = [1 if row in (50_000, 250_000) else row % 1000 * 2 for row in rows]
    pq.write_table(pa.table({"row": rows, "mark": marks}), HERE / "parquet" / "long-indexed.parquet", compression="zstd",
                   use_dictionary=False, column_encoding="DELTA_BINARY_PACKED", write_page_index=True)


def write_wasteful() -> None:
    """Files that call for advice, and two whose schemas differ in every way."""
    ids = pa.table({"id": range(10**9, 10**9 + 6000), "kind": [row % 3 for row in range(6000)]})
    pq.write_table(ids, HERE / "parquet" / "wasteful-dictionary.parquet", row_group_size=2000, write_statistics=["kind"])
    pq.write_table(ids.slice(0, 400), HERE / "parquet" / "wasteful-groups.parquet", row_group_size=5)

    def numbered(*columns: tuple[int, str, pa.DataType]) -> pa.Table:
        fields = [pa.field(name, of, nullable=name != "id", metadata={"PARQUET:field_id": str(number)}) for number, name, of in columns]
        return pa.table([pa.array([1, 2]).cast(field.type) for field in fields], schema=pa.schema(fields))

    pq.write_table(numbered((1, "n", pa.int32()), (2, "city", pa.string()), (3, "old", pa.string()), (4, "x", pa.float64())),
                   HERE / "parquet" / "schema-before.parquet")
    pq.write_table(numbered((4, "x", pa.float64()), (1, "n", pa.int64()), (2, "town", pa.string()), (5, "old", pa.int32()), (6, "id", pa.int32())),
                   HERE / "parquet" / "schema-after.parquet")


def write_acid() -> None:
    """The columns of a Hive transactional table: five inserts, an update and two deletes."""
    operations = [0, 0, 0, 0, 0, 1, 2, 2]
    pyarrow.orc.write_table(pa.table({
        "operation": pa.array(operations, pa.int32()), "originalTransaction": [7] * 8,
        "bucket": pa.array([1 << 29 | 3 << 16 | 2] * 8, pa.int32()), "rowId": range(8), "currentTransaction": [9] * 8,
        "row": [None if operation == 2 else {"rock": ROCKS[i]} for i, operation in enumerate(operations)],
    }), HERE / "orc" / "acid.orc")


if __name__ == "__main__":
    write_parquet(orders())
    write_orc(orders())
    write_avro(orders().slice(0, 5000))
    write_shop(orders())
    write_skipping()
    write_long()
    write_wasteful()
    write_acid()
