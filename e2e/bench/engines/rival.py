"""Answers SQL with DataFusion or Spark: rival.py ENGINE TABLES THREADS BYTES.

Each line of input is a statement as a JSON string. Each line of output is a JSON
object with either "arrow", an IPC stream in base64, or "error".
"""

import base64
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

type Engine = Callable[[str], pa.Table]


def datafusion(tables: list[Path], threads: int, memory: int) -> Engine:
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    from datafusion import RuntimeEnvBuilder, SessionConfig, SessionContext

    config = SessionConfig({"datafusion.sql_parser.default_null_ordering": "nulls_last"})
    runtime = RuntimeEnvBuilder().with_disk_manager_specified(Path.cwd())
    context = SessionContext(
        config.with_target_partitions(threads), runtime.with_greedy_memory_pool(memory)
    )
    for table in tables:
        context.register_parquet(table.stem, table)
    return lambda statement: context.sql(statement).to_arrow_table()


def spark(tables: list[Path], threads: int, memory: int) -> Engine:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    settings: dict[str, bool | float | int | str | None] = {
        "spark.master": f"local[{threads}]",
        "spark.driver.memory": f"{memory >> 20}m",
        "spark.driver.host": "127.0.0.1",
        "spark.local.dir": str(Path.cwd()),
        "spark.log.level": "OFF",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.sql.ansi.doubleQuotedIdentifiers": True,
        "spark.sql.session.timeZone": "UTC",
        # The defaults, 10 MB and 200, suit a cluster.
        "spark.sql.autoBroadcastJoinThreshold": "64m",
        "spark.sql.shuffle.partitions": 4 * threads,
    }
    session = SparkSession.builder.config(map=settings).getOrCreate()
    for table in tables:
        session.read.parquet(str(table)).createTempView(table.stem)
    return lambda statement: session.sql(statement).toArrow()


def answer(engine: Engine, statement: str) -> dict[str, str]:
    try:
        result = engine(statement)
    except Exception as error:  # noqa: BLE001 - the caller reports any failure
        return {"error": f"{type(error).__name__}: {error}"}
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, result.schema) as writer:
        writer.write_table(result)
    return {"arrow": base64.b64encode(stream.getvalue().to_pybytes()).decode()}


def main() -> None:
    name, folder, threads, memory = sys.argv[1:]
    start = {"datafusion": datafusion, "spark": spark}[name]
    engine = start(list(Path(folder).iterdir()), int(threads), int(memory))
    for line in sys.stdin:
        print(json.dumps(answer(engine, json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
