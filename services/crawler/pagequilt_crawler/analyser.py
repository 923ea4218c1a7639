"""Analysing a batch in the worker processes. A page that cannot be read fails alone."""

import asyncio
import logging

from pagequilt.crawls.policy import Policy
from pagequilt.records.crawl_facts import Facts
from pagequilt.workers.pool import JobFailedError, TooCostlyError, Workers
from pagequilt_crawler.analysis import Analysis, Job, analyse_all

log = logging.getLogger(__name__)


class Analyser:
    def __init__(self, workers: Workers, at_once: int) -> None:
        self._workers = workers
        self._slots = asyncio.Semaphore(at_once)

    async def analyse(self, jobs: list[Job], policy: Policy, picks: str) -> list[Analysis]:
        try:
            async with self._slots:
                return await self._workers.run(analyse_all, jobs, policy, picks) if jobs else []
        except TooCostlyError as error:
            reason = str(error)
        except JobFailedError:
            log.exception("reading a crawled page failed")
            reason = "pagequilt failed to read this page. The log has the cause."
        if len(jobs) > 1:
            return [each for job in jobs for each in await self.analyse([job], policy, picks)]
        static, rendered = (
            Facts(answer.url, answer.status, answer.redirects) if answer else None
            for answer in (jobs[0].outcome.static, jobs[0].outcome.rendered)
        )
        return [Analysis(static, rendered, error=reason)]
