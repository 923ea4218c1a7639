"""The DevTools protocol over a pipe: JSON messages, each ended by a zero byte."""

import asyncio
import itertools
import re
from collections.abc import Callable
from typing import Any, cast

import msgspec

Json = dict[str, Any]
Listener = Callable[[str, msgspec.Raw], None]

MAX_MESSAGE_BYTES = 256 * 2**20
_NOTHING = msgspec.Raw(b"{}")
_HALF_PAIR = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


class DevToolsError(Exception):
    """The browser refused a command, as when the frame that it names has just gone."""


class BrowserGoneError(Exception):
    """The browser crashed or was ended."""


class _Message(msgspec.Struct, rename="camel", gc=False):
    id: int | None = None
    session_id: str = ""
    method: str = ""
    # Most events are never looked at, and a snapshot has its own decoder.
    params: msgspec.Raw = _NOTHING
    result: msgspec.Raw = _NOTHING
    error: Json | None = None


_decode_message = msgspec.json.Decoder(_Message).decode


def _read(data: bytes) -> _Message:
    try:
        return _decode_message(data)
    except msgspec.DecodeError:
        # Scripts cut strings in the middle of an emoji, and half of one is not Unicode.
        return _decode_message(_HALF_PAIR.sub(lambda found: found[1] or rb"\ufffd", data))


def decoded(raw: msgspec.Raw) -> Json:
    return cast(Json, msgspec.json.decode(raw))


class Connection(asyncio.Protocol):
    def __init__(self) -> None:
        self.closed = False
        self.listeners: dict[str, Listener] = {}  # by session
        self._ids = itertools.count(1)
        self._answers: dict[int, asyncio.Future[msgspec.Raw]] = {}
        self._unread = bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        for answer in self._answers.values():
            if not answer.done():
                answer.set_exception(BrowserGoneError())
        for listener in list(self.listeners.values()):
            listener("Inspector.detached", _NOTHING)

    def close(self) -> None:
        self.closed = True
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        *whole, rest = data.split(b"\0")
        if whole and self._unread:
            whole[0] = b"".join((self._unread, whole[0]))
            self._unread.clear()
        self._unread += rest
        if len(self._unread) > MAX_MESSAGE_BYTES:
            self.close()
        for message in whole:
            self._dispatch(_read(message))

    def _dispatch(self, message: _Message) -> None:
        if message.id is None:
            if listener := self.listeners.get(message.session_id):
                listener(message.method, message.params)
        elif (answer := self._answers.get(message.id)) and not answer.done():
            if message.error:
                answer.set_exception(DevToolsError(message.error.get("message")))
            else:
                answer.set_result(message.result)

    def tell(self, session: str, method: str, /, **params: object) -> int:
        """Send a command without waiting for its answer."""
        number = next(self._ids)
        command: Json = {"id": number, "method": method, "params": params}
        if session:
            command["sessionId"] = session
        if not self.closed:
            self._transport.write(msgspec.json.encode(command) + b"\0")
        return number

    async def ask_raw(self, session: str, method: str, /, **params: object) -> msgspec.Raw:
        if self.closed:
            raise BrowserGoneError
        number = self.tell(session, method, **params)
        self._answers[number] = asyncio.get_running_loop().create_future()
        try:
            return await self._answers[number]
        finally:
            del self._answers[number]

    async def ask(self, session: str, method: str, /, **params: object) -> Json:
        return decoded(await self.ask_raw(session, method, **params))
