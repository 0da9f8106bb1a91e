"""Writes other tables under the names that compare.py races, a folder for each: make_tables.py DIR [ROWS] [SEED]."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet as pq
from make_files import pick

START = 1_700_000_000


def text(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def sentences(words: list[str], most: int, rows: int, rng: np.random.Generator) -> pa.Array:
    offsets = np.concatenate([[0], rng.integers(1, most, rows).cumsum()]).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, pick(words, int(offsets[-1]), rng)), " ")


def made_up_words(letters: str, count: int, rng: np.random.Generator) -> list[str]:
    return ["".join(rng.choice(list(letters), rng.integers(2, 10))) for _ in range(count)]


def trips(rows: int, rng: np.random.Generator) -> pa.Table:
    """Doubles of few digits, and times that are not in order."""
    start = (START + rng.integers(0, 31 * 86400, rows)) * 10**6
    fare = rng.gamma(2, 9, rows).round(1)
    tip = (fare * rng.choice([0, 0.15, 0.2, 0.25], rows)).round(2)
    return pa.table({
        "user_id": rng.integers(0, 300_000, rows), "vendor": rng.integers(1, 3, rows).astype(np.int32),
        "start": pa.array(start, pa.timestamp("us")), "end": pa.array(start + rng.integers(60, 3600, rows) * 10**6, pa.timestamp("us")),
        "passengers": pa.array(rng.geometric(0.7, rows), mask=rng.random(rows) < 0.04), "distance": rng.gamma(1.5, 2, rows).round(2),
        "flag": pick(["N", "Y"], rows, rng), "from_zone": rng.integers(1, 265, rows).astype(np.int32),
        "to_zone": rng.integers(1, 265, rows).astype(np.int32), "fare": fare, "extra": rng.choice([0, 0.5, 1, 2.5], rows), "tip": tip,
        "total": fare + tip, "latitude": rng.normal(40.7, 0.05, rows).round(6), "longitude": rng.normal(-74, 0.05, rows).round(6)})


def orders(rows: int, rng: np.random.Generator) -> pa.Table:
    """Decimals, dates and short comments."""
    def money(low: int, high: int) -> pa.Array:
        return pa.array(rng.integers(low, high, rows) / 100).cast(pa.decimal128(15, 2))

    shipped = rng.integers(8000, 10500, rows).astype(np.int32)
    return pa.table({
        "order_id": rng.integers(0, 2, rows).cumsum(), "user_id": rng.integers(1, 200_000, rows), "line": rng.integers(1, 8, rows).astype(np.int32),
        "price": money(90_000, 10**7), "discount": money(0, 11), "tax": money(0, 9), "state": pick(["N", "A", "R"], rows, rng),
        "shipped": pa.array(shipped, pa.date32()), "received": pa.array(shipped + rng.integers(1, 30, rows).astype(np.int32), pa.date32()),
        "mode": pick(["AIR", "MAIL", "SHIP", "TRUCK", "REG AIR"], rows, rng),
        "comment": sentences(made_up_words("etaoinshrdlu", 200, rng) + [",", "."], 8, rows, rng)})


def logs(rows: int, rng: np.random.Generator) -> pa.Table:
    """Long text with quotes, tabs and several scripts."""
    words = made_up_words("etaoinshrdlu", 400, rng) + made_up_words("aeéèüößn", 60, rng) + made_up_words("абвгдеик", 30, rng) + made_up_words("日本語東京都", 10, rng)
    words += ['"quoted"', "C:\\temp", "\t", "a,b"] * 3
    rng.shuffle(words)
    return pa.table({
        "at": pa.array(START * 10**9 + rng.integers(0, 10**7, rows).cumsum(), pa.timestamp("ns", "UTC")), "user_id": rng.integers(0, 10**6, rows),
        "level": pick(["INFO", "DEBUG", "WARN", "ERROR"], rows, rng), "trace": text(rng.integers(0, 2**63, rows)),
        "agent": pick([f"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{v}.0.0.0" for v in range(90, 130)], rows, rng),
        "message": sentences(words, 30, rows, rng),
        "fields": pc.binary_join_element_wise('{"status":', text(rng.choice([200, 404, 500], rows)), ',"path":"/item/', text(rng.integers(0, 10**6, rows)), '"}', "")})


def sensors(rows: int, rng: np.random.Generator) -> pa.Table:
    """Floats of both widths and of every size, and wide integers."""
    return pa.table({"user_id": np.sort(rng.integers(0, 100_000, rows)).astype(np.int32), "hash": rng.integers(-2**63, 2**63 - 1, rows),
                     "tiny": rng.lognormal(-15, 6, rows), "large": rng.lognormal(25, 8, rows)}
                    | {f"reading_{i}": pa.array(rng.normal(0, 10**i, rows).astype(np.float32), mask=rng.random(rows) < i / 10) for i in range(6)})


def accounts(rows: int, rng: np.random.Generator) -> pa.Table:
    """Short strings that seldom repeat, flags, and many nulls."""
    names = made_up_words("etaoinshrdlu", 5000, rng)
    return pa.table({
        "user_id": rng.permutation(rows), "first": pick(names, rows, rng), "last": pick(names[::-1], rows, rng),
        "email": pc.binary_join_element_wise(pick(names, rows, rng), text(rng.integers(0, 10**4, rows)), "@mail.example", ""),
        "born": pa.array(rng.integers(-9000, 13000, rows).astype(np.int32), pa.date32(), mask=rng.random(rows) < 0.3),
        "active": rng.random(rows) < 0.8, "verified": pa.array(rng.random(rows) < 0.5, mask=rng.random(rows) < 0.2),
        "phone": text(np.ma.masked_where(rng.random(rows) < 0.6, rng.integers(10**9, 10**10, rows))),
        "seen": pa.array((START + rng.integers(0, 10**8, rows)) * 1000, pa.timestamp("ms"), mask=rng.random(rows) < 0.1),
        "balance": pa.array(rng.normal(0, 500, rows).round(2), mask=rng.random(rows) < 0.5)})


def counters(rows: int, rng: np.random.Generator) -> pa.Table:
    """Many columns of small integers."""
    return pa.table({"user_id": rng.integers(0, 100_000, rows)}
                    | {f"count_{i}": pa.array(rng.geometric(0.5 ** (1 + i % 12), rows) - 1, mask=rng.random(rows) < i % 3 / 10) for i in range(24)})


def ticks(rows: int, rng: np.random.Generator) -> pa.Table:
    """Wide decimals, and times in order."""
    def price() -> pa.Array:
        return pa.array((100 + rng.normal(0, 0.01, rows).cumsum()).round(4)).cast(pa.decimal128(24, 6))

    return pa.table({
        "at": pa.array(START * 10**9 + rng.integers(0, 10**6, rows).cumsum(), pa.timestamp("ns")), "user_id": rng.integers(0, 500_000, rows).astype(np.int32),
        "symbol": pick(made_up_words("ABCDEFGHKLMN", 3000, rng), rows, rng), "bid": price(), "ask": price(),
        "size": (rng.geometric(0.1, rows) * 100).astype(np.int32), "side": pick(["buy", "sell"], rows, rng)})


def main() -> None:
    rows = int(sys.argv[2]) if len(sys.argv) > 2 else 3_000_000
    rng = np.random.default_rng(int(sys.argv[3]) if len(sys.argv) > 3 else 1)
    tables: list[tuple[Callable[[int, np.random.Generator], pa.Table], str, str]] = [
        (trips, "zstd", "zlib"), (orders, "snappy", "snappy"), (logs, "zstd", "zstd"), (sensors, "snappy", "lz4"),
        (accounts, "snappy", "zlib"), (counters, "zstd", "zstd"), (ticks, "gzip", "snappy")]
    for make, parquet_codec, orc_codec in tables:
        folder = Path(sys.argv[1]) / make.__name__
        folder.mkdir(parents=True, exist_ok=True)
        table = make(rows, rng)
        pq.write_table(table, folder / "events.parquet", compression=parquet_codec)
        pq.write_table(table.slice(0, 1000), folder / "small.parquet")
        pq.write_table(pa.table({f"{name}_{i}": table[name][:500] for i in range(200) for name in table.column_names}), folder / "wide.parquet", row_group_size=10)
        pyarrow.orc.write_table(table, folder / "events.orc", compression=orc_codec, dictionary_key_size_threshold=0.8)
        pyarrow.csv.write_csv(table, folder / "events.csv")
        half = pl.DataFrame(table.slice(0, rows // 2))
        half.group_by(pl.int_range(pl.len()).alias("group") // 3, maintain_order=True).agg(pl.struct(pl.all()).alias("rows")).write_parquet(folder / "nested.parquet")
        half.with_columns(pl.col(pl.Datetime).cast(pl.Datetime("us"))).rechunk().write_avro(
            folder / "events.avro", "uncompressed" if make is counters else "snappy", name="Row")


if __name__ == "__main__":
    main()
