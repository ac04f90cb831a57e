import json
import shutil
import signal
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest
from commands import command_line

import tectum
from scenes import Pass, traffic
from tectum.media.addresses import redacted
from tectum.runner import session

SECRET = "s3cretword"


class Camera(socketserver.ThreadingTCPServer):
    """Serves one scene in real time on loopback: MPEG-TS over HTTP, or H.264 over RTSP."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Viewer)
        self.passes = [Pass(1.5, speed=0.6)]
        self.port, self.running = self.server_address[1], True
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def stop(self):
        self.running = False
        self.shutdown()
        self.server_close()


class Viewer(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError, IndexError, av.FFmpegError):
            while True:
                request = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
                if (verb := request[0].split()[0]) == "GET":
                    self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
                    return self.play(
                        "mpjpeg" if "mjpeg" in request[0] else "mpegts", self.wfile.write
                    )
                self.answer(verb, next(line for line in request if line.startswith("CSeq")))
                if verb == "PLAY":
                    return self.play("rtp", self.interleave)
        return None

    def answer(self, verb, sequence):
        body = "v=0\r\ns=-\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n" * (
            verb == "DESCRIBE"
        )
        head = f"RTSP/1.0 200 OK\r\n{sequence}\r\nSession: 1\r\nContent-Length: {len(body)}\r\n"
        transport = "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n" * (verb == "SETUP")
        self.wfile.write(f"{head}{transport}\r\n{body}".encode())

    def interleave(self, packet):
        self.wfile.write(b"$" + bytes([200 <= packet[1] <= 204]) + len(packet).to_bytes(2) + packet)

    def play(self, form, send):
        sink = type(
            "Sink", (), {"write": staticmethod(lambda data: send(bytes(data)) or len(data))}
        )()
        frames, start = traffic(self.server.passes, 120), time.monotonic()
        options = (
            {"flush_packets": "1", "packetsize": "1400"}
            if form == "rtp"
            else {"flush_packets": "1"}
        )
        with av.open(sink, "w", form, options) as out:
            codec, layout = ("mjpeg", "yuvj420p") if form == "mpjpeg" else ("libx264", "yuv420p")
            stream = out.add_stream(codec, 10, {"tune": "zerolatency", "g": "10"}, pix_fmt=layout)
            stream.width, stream.height = 160, 120
            for index, frame in enumerate(frames):
                time.sleep(max(0, start + index / 10 - time.monotonic()))
                if not self.server.running:
                    return
                out.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))


@pytest.fixture
def cameras():
    started = [Camera()]
    yield started
    started[-1].stop()


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_events_come_as_they_happen_across_a_restart_of_the_camera(cameras, clip, scheme):
    list(tectum.load("novelty").stream(clip))  # so that the run need not compile
    address = f"{scheme}://admin:{SECRET}@127.0.0.1:{cameras[0].port}/cam"
    command = command_line("run", "novelty", address, "-o", "out", "--memory", "m.npz")
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        watchdog = threading.Timer(60, run.kill)
        watchdog.start()
        first = json.loads(run.stdout.readline())
        (on_disk,) = Path("out/events").glob("*.json")
        assert json.loads(on_disk.read_text())[0]["start"] == first["start"]
        with av.open(first["clip"]) as video:
            assert len(list(video.decode())) > 10
        cameras[0].stop()
        time.sleep(1)
        cameras.append(Camera(cameras[0].port))
        second = json.loads(run.stdout.readline())
        run.send_signal(signal.SIGINT)
        rest, log = run.communicate()
        watchdog.cancel()
    assert run.returncode == 0, log
    assert second["start"] > first["end"] + 1 and "trying again" in log
    assert first["reasons"] == ["A visitor, where hardly anyone else has come."]
    assert second["reasons"] == ["A visitor, where only one other has come."]  # still known
    (entry,) = json.loads(Path("out/run.json").read_text())["inputs"]
    assert (entry["status"], entry["reconnections"]) == ("ok", 1) and Path("m.npz").exists()
    files = [file for file in Path().rglob("*") if file.is_file()]
    assert not any(SECRET.encode() in file.read_bytes() + bytes(file) for file in files)
    assert SECRET not in log + rest + json.dumps(first)


def test_a_slow_graph_drops_to_the_newest_frame_and_memory_is_saved_meanwhile(cameras, monkeypatch):
    monkeypatch.setattr(session, "CHECKPOINT", 0)

    @tectum.node("slow.wait")
    def wait(clock: tectum.Clock, memory_saved: float) -> float:
        time.sleep(0.5)
        return float(Path("m.npz").exists())

    graph = tectum.Graph(extends="burlone-novelty")
    graph.output(saved=graph.add("wait", wait, {"memory_saved": "score"}))
    address = f"http://127.0.0.1:{cameras[0].port}/cam"
    (record,) = tectum.run(graph, address, "out", {"image.end": 5}, memory="m.npz").inputs
    rows = np.loadtxt(f"out/saved/{record.name}.csv", delimiter=",", skiprows=1)
    assert record.dropped > 20 and len(rows) < 20 and rows[-1, 2] == 1


def test_a_silent_camera_times_out_without_telling_its_password(monkeypatch):
    monkeypatch.setattr("tectum.media.live.TIMEOUT", 0.3)
    monkeypatch.setattr("tectum.media.live.FIRST_WAITS", (0.1,))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"rtsp://admin:{SECRET}@127.0.0.1:{silent.getsockname()[1]}/cam"
        (record,) = tectum.run("novelty", address, "out").inputs
    assert "cannot be opened" in record.message and SECRET not in repr(record) + record.traceback


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://me:{0}@cam/live",
        "rtsp://me:a@{0}/x@cam/live",
        "rtsp://me:{0}?{0}@cam/live",
        "http://cam/video?user=me&pw={0}",
        "http://cam/video?mail=me@home&pw={0}",
        "rtsp://cam/user=me&password=a@{0}&channel=1",
        "rtsp://cam/user=me_password={0}_channel=1",
    ],
)
def test_no_form_of_password_is_shown(address):
    assert SECRET not in redacted(address.format(SECRET)) and "cam" in redacted(
        address.format(SECRET)
    )


@pytest.mark.parametrize(
    "start", [" rtsp://", "'rtsp://", "rtsp:/", "rtsp:", "rtsp//", "HTTP:\\\\", "url=rtsp://", ""]
)
@pytest.mark.parametrize("place", range(3))
def test_a_mistyped_or_misplaced_address_is_refused_unseen(start, place):
    arguments = ["novelty", "a.mp4", "out"]
    arguments[place] = f"{start}admin:{SECRET}@127.0.0.1:9/cam"
    with pytest.raises(tectum.UsageError, match="misplaced address") as caught:
        tectum.run(*arguments)
    assert SECRET not in str(caught.value) and not list(Path().iterdir())


def test_a_file_whose_name_resembles_an_address_is_read(clip):
    assert tectum.run("center", shutil.copy(clip, "door:1@home.mp4"), "out").ok


def test_every_stream_tells_its_events(cameras, capsys):
    addresses = [f"http://127.0.0.1:{cameras[0].port}/{name}" for name in "ab"]
    list(
        tectum.load("novelty").stream(traffic([Pass(0)], 3), fps=10)
    )  # so that it need not compile
    tectum.run("novelty", addresses, "out", {"image.end": 5})
    assert {json.loads(line)["input"] for line in capsys.readouterr().out.splitlines()} == set(
        addresses
    )


def test_a_stream_without_timestamps_is_timed_by_arrival(cameras):
    stream = tectum.load("center").stream(f"http://127.0.0.1:{cameras[0].port}/mjpeg")
    times = [step.time for step in islice(stream, 35)]
    stream.close()
    assert times[-1] - times[-11] == pytest.approx(1, abs=0.35)  # and not 10 / 25
