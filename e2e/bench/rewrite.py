"""Writes Parquet files anew, with PyArrow's defaults: rewrite.py FROM TO."""

import sys
from pathlib import Path

import pyarrow.parquet as pq

ROW_GROUP = 1024 * 1024  # what write_table would choose


def main() -> None:
    source, target = map(Path, sys.argv[1:])
    for path in source.glob("*.parquet"):
        file = pq.ParquetFile(path)
        with pq.ParquetWriter(target / path.name, file.schema_arrow) as writer:
            for batch in file.iter_batches(ROW_GROUP):
                writer.write_batch(batch)


if __name__ == "__main__":
    main()
