"""Live streams: always the newest frames, and a new connection whenever one is lost."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from datetime import datetime
from threading import Condition, Event, Thread

from tectum.errors import InputError
from tectum.media.addresses import redacted
from tectum.media.footage import Footage, Frame
from tectum.media.video import Video

TIMEOUT = 10.0  # seconds without data, after which a connection counts as lost
FIRST_WAITS = (0.5, 1, 2)  # between the tries at the first connection
LONGEST_WAIT = 30.0
LATE = 1.0  # seconds; frames that have waited longer are dropped for the newest
LAST_FRAME = 1.0  # seconds for which closing waits for the frame that is being decoded
BUFFER = 32  # frames
OPTIONS = {
    "protocol_whitelist": "http,https,tcp,tls,udp,rtp,rtsp,rtsps,rtmp,rtmps,crypto",
    "rtsp_transport": "tcp",  # over UDP, every lost packet smears the picture
    "analyzeduration": "1000000",
}

#: Set to end every live input of this process as if its footage had ended.
STOP = Event()


def open_stream(address: str, rate: float | None) -> Footage:
    """An address that states its length is a file, and is read whole."""
    for wait in (*FIRST_WAITS, None):
        try:
            video = _connect(address, rate)
            break
        except InputError:
            if wait is None or STOP.wait(wait):
                raise
    if not video.expected:
        return Live(address, video, rate)
    video.stop = STOP
    return video


def _connect(address: str, rate: float | None) -> Video:
    return Video(address, rate, options=dict(OPTIONS), timeout=TIMEOUT)


class Live(Footage):
    def __init__(self, address: str, first: Video, rate: float | None) -> None:
        super().__init__(first.size, first.rate, live=True, started=datetime.now().astimezone())
        self.clocked = first.clocked
        self._address, self._start, self._closed = address, time.monotonic(), Event()
        self._given_rate = rate
        self._waiting: deque[Frame] = deque()
        self._changed = Condition()
        self._reader = Thread(target=self._read, args=[first], name="tectum-stream", daemon=True)
        self._reader.start()

    def frames(self) -> Iterator[Frame]:
        try:
            while not (STOP.is_set() or self._closed.is_set()):
                with self._changed:
                    if not self._changed.wait_for(lambda: self._waiting, 0.2):
                        continue
                    if self._lateness(0) > LATE:  # a source that is ahead of time loses nothing
                        while len(self._waiting) > 1 and self._lateness(1) >= 0:
                            self._drop()
                    frame = self._waiting.popleft()
                    self._changed.notify()
                self.count, self.seconds = frame.index + 1, frame.time + 1 / self.rate
                yield frame
        finally:
            self.close()

    def close(self) -> None:
        self._closed.set()
        self._reader.join(LAST_FRAME)  # a decoder that runs while Python exits can crash it

    def _lateness(self, place: int) -> float:
        return time.monotonic() - self._start - self._waiting[place].time

    def _is_full_and_early(self) -> bool:
        return len(self._waiting) >= BUFFER and self._lateness(0) < 0 and not self._closed.is_set()

    def _drop(self) -> None:
        self._waiting.popleft()
        self.dropped += 1

    def _read(self, video: Video | None) -> None:
        log, name = logging.getLogger("tectum"), redacted(self._address)
        index, offset, last, wait = 0, 0.0, 0.0, 0.5
        while not self._closed.is_set():
            for frame in video.frames() if video else ():
                wait = wait if frame.time < 5 else 0.5
                if video and (video.clocked or self._given_rate):
                    last = offset + frame.time
                else:  # as from an MJPEG camera: its frames are timed by their arrival
                    last = max(time.monotonic() - self._start, last + 0.01) if index else 0.0
                with self._changed:
                    while self._is_full_and_early():
                        self._changed.wait(0.1)
                    if len(self._waiting) >= BUFFER:
                        self._drop()
                    self._waiting.append(Frame(index, last, frame.render))
                    self._changed.notify()
                index += 1
                if self._closed.is_set():
                    return
            log.warning("%s: no connection; trying again in %g s", name, wait)
            if self._closed.wait(wait):
                return
            wait = min(2 * wait, LONGEST_WAIT)
            try:
                video = _connect(self._address, self._given_rate)
                offset = max(time.monotonic() - self._start, last + 1 / self.rate)
                self.reconnections += 1
            except InputError:
                video = None
