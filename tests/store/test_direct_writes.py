import asyncio
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest

from reach_daemon.clock import Clock
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.database import open_database

ROW = AuditRecord("r", "owner", "tide", "ok", detail={"text": "x" * 300})
KILLED = """
import asyncio, os, sys
from pathlib import Path
from zoneinfo import ZoneInfo
from reach_daemon.clock import Clock
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.database import open_database

async def main(folder):
    async with open_database(folder / "reach.db", "records") as records:
        audit = AuditLog(records, folder / "audit.head", Clock(ZoneInfo("UTC")), lambda value: value)
        await audit.open()
        for _ in range(150):
            await audit.record(AuditRecord("r", "owner", "tide", "ok"))
        os.kill(os.getpid(), 9)

asyncio.run(main(Path(sys.argv[1])))
"""


async def audit_of(records, folder):
    audit = AuditLog(records, folder / "audit.head", Clock(ZoneInfo("UTC")), lambda value: value)
    await audit.open()
    return audit


@pytest.fixture
async def records(tmp_path):
    async with open_database(tmp_path / "reach.db", "records") as opened:
        yield opened


async def test_every_recorded_row_survives_a_kill(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == -signal.SIGKILL
    async with open_database(tmp_path / "reach.db", "records") as records:
        verdict = await (await audit_of(records, tmp_path)).verify()
    assert (verdict.intact, verdict.checked) == (True, 150)


async def test_the_chain_stays_whole_beside_transactions_that_fail(records, tmp_path):
    audit = await audit_of(records, tmp_path)

    async def failing():
        await asyncio.sleep(0)
        raise ValueError

    work = (audit.record(ROW, failing if number % 10 == 5 else None) for number in range(100))
    await asyncio.gather(*work, return_exceptions=True)
    await audit.record(ROW)
    verdict = await audit.verify()
    assert (verdict.intact, verdict.checked) == (True, 91)


async def test_a_row_waits_for_another_writer_without_blocking_the_loop(records, tmp_path):
    audit = await audit_of(records, tmp_path)
    await audit.record(ROW)
    with closing(sqlite3.connect(tmp_path / "reach.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        recording = asyncio.create_task(audit.record(ROW))
        await asyncio.sleep(0.01)
        assert not recording.done()
    await recording
    assert (await audit.verify()).checked == 2


async def test_the_write_ahead_log_is_still_checkpointed(records, tmp_path):
    audit = await audit_of(records, tmp_path)
    for _ in range(1500):
        await audit.record(ROW)
    assert (tmp_path / "reach.db-wal").stat().st_size < 8_000_000


async def test_the_write_that_restarts_the_log_and_syncs_it_is_left_to_the_thread(records, tmp_path):
    def header():
        with (tmp_path / "reach.db-wal").open("rb") as log:
            return log.read(32)

    await records.execute("CREATE TABLE rows (text)")
    insert, restarts = ("INSERT INTO rows VALUES (?)", ["x" * 9000]), []
    for _ in range(1000):
        before = header()
        if not (direct := records.try_write(*insert)):
            await records.execute(*insert)
        restarts += [direct] if header() != before else []
    assert len(restarts) > 1 and not any(restarts)
