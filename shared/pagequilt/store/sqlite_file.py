"""One SQLite file, as the embedded store and bus use it: direct reads and a group commit.

Statements run on the event loop, where they take microseconds. Only a commit that waits for
the disk goes to a thread, and whatever is written meanwhile shares the next commit.
"""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from pagequilt.errors import PagequiltError, UnavailableError
from pagequilt.store.outcomes import settle
from pagequilt.store.port import must_sync
from pagequilt.store.row_cache import RowCache
from pagequilt.store.sqlite_packs import line_of

T = TypeVar("T")
Job = Callable[[sqlite3.Connection], T]

LAYOUT = 1  # of the tables; what is in the records has its own format number
LOCK_SECONDS = 10.0  # how long another process may keep the file to itself
_MOST_JOBS = 256  # in one commit, which bounds the time that the event loop spends on it
_MOST_UNSYNCED = 100  # commits in a row; only one that syncs moves the write-ahead log to the file
_CACHE_KB = 512  # for each connection; the system's cache has the rest


class SqliteFile:
    def __init__(self, path: Path, reader: sqlite3.Connection, writer: sqlite3.Connection) -> None:
        self.path = path
        self._fault: str | None = None  # why a commit failed, until a probe's write succeeds
        self._reader = reader
        self._writer = writer
        self._waiting: list[tuple[Job[Any], bool, asyncio.Future[Any]]] = []
        self._committing: asyncio.Task[None] | None = None
        self._cache = RowCache()
        self._outside_writes = 0
        self._holds_lock = False
        self._unsynced = 0  # commits in a row
        # An executor's futures and locks would cost as much as the commit itself.
        self._commits: SimpleQueue[asyncio.Future[sqlite3.Error | None] | None] = SimpleQueue()
        self._disk = Thread(target=self._commit_on_request, name="commit", daemon=True)
        self._disk.start()

    def cache(self) -> RowCache:
        """The cache, cleared if another process has written.

        Jobs must note their own writes in it.
        """
        if not self._holds_lock:
            try:
                self._notice_outside_writes()
            except sqlite3.DatabaseError:
                self._cache.clear()  # the read that follows will say what is wrong
        return self._cache

    def read(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        if not self._holds_lock:
            # Each commit empties the reader's cache of pages, but not the writer's.
            with suppress(sqlite3.DatabaseError):
                return self._writer.execute(statement, values).fetchall()
        return self.read_apart(statement, values)

    def read_apart(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        """On a connection that never writes."""
        try:
            return self._reader.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise UnavailableError(f"Cannot read {self.path}: {error}.") from error

    @contextmanager
    def frozen(self) -> Iterator[sqlite3.Connection]:
        """A connection that keeps seeing the file as it was at its first read."""
        try:
            with closing(_connect(self.path)) as db:
                db.execute("BEGIN")
                yield db
        except sqlite3.DatabaseError as error:
            raise UnavailableError(f"Cannot read {self.path}: {error}.") from error

    def write(self, job: Job[T]) -> asyncio.Future[T]:
        """Run `job` in a transaction. The future is done when that has been committed."""
        result = asyncio.get_running_loop().create_future()
        self._waiting.append((job, must_sync.get(), result))
        if self._committing is None:
            self._committing = asyncio.create_task(self._commit_all())
        return result

    async def is_writable(self) -> bool:
        if self._fault:
            with suppress(UnavailableError):
                await self.write(lambda db: db.execute(f"PRAGMA user_version = {LAYOUT}"))
                self._fault = None
        return self._fault is None

    async def finish(self) -> None:
        if self._committing:
            await self._committing
        self._commits.put(None)
        self._disk.join()

    async def _commit_all(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting[:_MOST_JOBS], self._waiting[_MOST_JOBS:]
                jobs, syncs, results = zip(*batch, strict=True)
                sync = any(syncs) or self._unsynced >= _MOST_UNSYNCED
                for result, outcome in zip(results, await self._commit(jobs, sync), strict=True):
                    settle(result, outcome)
        finally:
            self._committing = None

    async def _commit(self, jobs: Sequence[Job[Any]], sync: bool) -> list[Any]:
        try:
            self._choose(sync)
            await self._begin()
            self._notice_outside_writes()
            self._holds_lock = True
            outcomes = [self._attempt(job) for job in jobs]
            if sync:
                self._commits.put(done := asyncio.get_running_loop().create_future())
                if failure := await done:
                    raise failure
            else:
                self._writer.commit()
        except sqlite3.Error as error:
            with suppress(sqlite3.Error):
                self._writer.rollback()
            self._fault = f"Cannot write to {self.path}: {error}. {_advice(error)}"
            self._cache.settle(committed=False)
            return [UnavailableError(self._fault) for _ in jobs]
        finally:
            self._holds_lock = False
        self._cache.settle(committed=True)
        return outcomes

    def _choose(self, sync: bool) -> None:
        if sync != (self._unsynced == 0):
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
            self._writer.execute(f"PRAGMA wal_autocheckpoint = {1000 if sync else 0}")
        self._unsynced = 0 if sync else self._unsynced + 1

    def _commit_on_request(self) -> None:
        while done := self._commits.get():
            failure = None
            try:
                self._writer.commit()
            except sqlite3.Error as error:
                failure = error
            done.get_loop().call_soon_threadsafe(_resolve, done, failure)

    def _notice_outside_writes(self) -> None:
        # A connection's own commits leave this number alone.
        ((writes,),) = self._writer.execute("PRAGMA data_version").fetchall()
        if writes != self._outside_writes:
            self._outside_writes = writes
            self._cache.clear()

    async def _begin(self) -> None:
        deadline = time.monotonic() + LOCK_SECONDS
        while True:
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not _is_busy(error) or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(0.002)

    def _attempt(self, job: Job[Any]) -> Any:
        try:
            return job(self._writer)
        except Exception as error:
            # A fault of the file spoils the transaction; a bad value fails only its own job.
            if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise
            return error


def rebuild(path: Path) -> None:
    """Leave no old content in free pages or in the write-ahead log. Writers wait meanwhile."""
    try:
        with closing(_connect(path)) as db:
            db.execute("VACUUM")
            is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.Error as error:
        raise UnavailableError(f"Cannot rebuild {path}: {error}. {_advice(error)}") from error
    if is_busy:
        raise UnavailableError(f"Cannot rebuild {path}: another program is reading it.")


def _resolve(future: asyncio.Future[T], result: T) -> None:
    if not future.cancelled():
        future.set_result(result)


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _advice(error: sqlite3.Error) -> str:
    if _is_busy(error):
        return "Another program is holding the file."
    return "Check that its disk has free space and can be written."


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(
        path, LOCK_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=512
    )
    db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
    db.create_function("line_of", 2, line_of)
    return db


def _set_up(path: Path, writer: sqlite3.Connection, schema: str) -> None:
    (layout,) = writer.execute("PRAGMA user_version").fetchone()
    if layout > LAYOUT:
        raise PagequiltError(
            f"{path} was written by a newer pagequilt (layout {layout}; this one reads up to "
            f"{LAYOUT}). Upgrade pagequilt."
        )
    if layout == 0:
        writer.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {schema};"
            f"PRAGMA user_version = {LAYOUT}; COMMIT"
        )
    writer.executescript(
        "PRAGMA fullfsync = ON;"  # on macOS, a plain fsync leaves a write in the disk's cache
        "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
        f"PRAGMA journal_size_limit = {32 << 20}; PRAGMA busy_timeout = 0"
    )


@asynccontextmanager
async def open_file(path: Path, schema: str) -> AsyncIterator[SqliteFile]:
    async with AsyncExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The file is private, and SQLite gives its journals the same permissions. One that
            # exists is left alone: closing it would drop this process's locks on it.
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            writer = stack.enter_context(closing(_connect(path)))
            _set_up(path, writer, schema)
            file = SqliteFile(path, stack.enter_context(closing(_connect(path))), writer)
        except (OSError, sqlite3.Error) as error:
            raise PagequiltError(f"Cannot open {path}: {error}.") from error
        stack.push_async_callback(file.finish)
        yield file
