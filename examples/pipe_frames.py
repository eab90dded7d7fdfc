#!/usr/bin/env python3
"""Pipes frames into the shadowcut program, and reads their blobs back.

    ffmpeg -i VIDEO -f rawvideo -pix_fmt yuv420p - | pipe_frames.py 640 360
"""
import argparse
import contextlib
import json
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import IO, TypedDict


class Blob(TypedDict):
    box: list[int]
    area: int
    centroid: list[float]
    score: float


class Detection(TypedDict):
    frame: int
    time: float
    objects: list[Blob]
    shadows: list[Blob]


def detect(frames: Iterable[bytes], width: int, height: int,
           fps: int = 25) -> Iterator[Detection]:
    """The blobs of each I420 frame, as soon as they are known."""
    def feed(pipe: IO[bytes]) -> None:
        with contextlib.suppress(BrokenPipeError), pipe:
            pipe.write(f"YUV4MPEG2 W{width} H{height} F{fps}:1\n".encode())
            for frame in frames:
                pipe.write(b"FRAME\n" + frame)
                pipe.flush()

    command = ["shadowcut", "detect", "-", "--blobs", "-", "--quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as program:
        # One thread writes and another reads, or a full pipe would stop both.
        threading.Thread(target=feed, args=[program.stdin]).start()
        yield from map(json.loads, program.stdout or [])
    if program.returncode != 0:
        raise subprocess.CalledProcessError(program.returncode, command)


def main() -> None:
    parser = argparse.ArgumentParser(description="Reads raw I420 frames.")
    parser.add_argument("width", type=int)
    parser.add_argument("height", type=int)
    size = parser.parse_args()
    chroma = ((size.width + 1) // 2) * ((size.height + 1) // 2)
    frame_bytes = size.width * size.height + 2 * chroma
    frames = iter(lambda: sys.stdin.buffer.read(frame_bytes), b"")
    for found in detect(frames, size.width, size.height):
        boxes = [blob["box"] for blob in found["objects"]]
        print(f"frame {found['frame']}: {len(boxes)} objects", *boxes)


if __name__ == "__main__":
    main()
