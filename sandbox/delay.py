"""A TCP proxy on loopback that makes a server seem far away."""

import asyncio
import contextlib
import threading
import time
from concurrent.futures import Future
from typing import Self


class DelayingProxy:
    """Inside a `with` block, `url` leads to the loopback port `target` with `round_trip` more seconds per exchange.

    As on a real link, data in flight does not hold up the data behind it, and connecting costs a round trip.
    """

    def __init__(self, target: int, round_trip: float) -> None:
        self._target = target
        self._round_trip = round_trip
        self._handlers: list[object] = []  # The event loop holds its tasks only weakly.

    def __enter__(self) -> Self:
        port: Future[int] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(port)), daemon=True)
        self._thread.start()
        self.port = port.result(timeout=30)
        self.url = f"https://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, port: Future[int]) -> None:
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        port.set_result(server.sockets[0].getsockname()[1])
        await self._stop.wait()
        server.close()

    async def _connect(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        self._handlers.append(asyncio.current_task())
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(to_client):
            await asyncio.sleep(self._round_trip)
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._target)
            with contextlib.closing(to_server):
                await asyncio.gather(self._carry(from_client, to_server), self._carry(from_server, to_client))

    async def _carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def receive() -> None:
            with contextlib.suppress(OSError):
                while data := await source.read(1 << 18):
                    in_flight.put_nowait((time.monotonic(), data))
            in_flight.put_nowait((time.monotonic(), b""))

        async def deliver() -> None:
            while True:
                sent, data = await in_flight.get()
                await asyncio.sleep(sent + self._round_trip / 2 - time.monotonic())
                if not data:
                    return sink.write_eof()
                sink.write(data)
                await sink.drain()

        await asyncio.gather(receive(), deliver())
