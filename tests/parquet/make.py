"""Writes the synthetic Parquet files beside it with pyarrow."""

from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

moments = [datetime.fromisoformat("2024-01-31 09:30+01:00"), None, datetime.fromisoformat("1969-12-31 23:59:59.5Z")]
table = pa.table(
    {
        "price": pa.array([Decimal("12.34"), Decimal("-0.07"), None], pa.decimal128(20, 2)),
        "small": pa.array([1.5, None, 2], pa.float32()),
        "huge": pa.array([4_000_000_000, 0, 1], pa.uint32()),
        "card": [7301000000000000011, 7301000000000000004, None],
        "seen": pa.array(moments, pa.timestamp("ns", "Europe/Paris")),
        "late": [True, False, None],
        "tags": [[1, 2], [], None],
        "class": pa.array(["no", "yes", "no"]).dictionary_encode(),
    }
)
folder = Path(__file__).parent
pq.write_table(table, folder / "types-snappy.parquet", row_group_size=2)
pq.write_table(table, folder / "types-zstd.parquet", compression="zstd", data_page_version="2.0")
pq.write_table(table, folder / "types-gzip-int96.parquet", compression="gzip", use_deprecated_int96_timestamps=True)
