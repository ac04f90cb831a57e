"""Times OpenCV's contrib models. `speed.py` runs it in an environment of its own."""

import sys
import time

import cv2
import numpy as np

cv2.setNumThreads(1)
name, frames = sys.argv[1], np.load(sys.argv[2])
model = {
    "FineGrained": lambda: cv2.saliency.StaticSaliencyFineGrained_create().computeSaliency,
    "GSOC": lambda: cv2.bgsegm.createBackgroundSubtractorGSOC().apply,
    "MOG2": lambda: cv2.createBackgroundSubtractorMOG2().apply,
}[name]()
model(frames[0])
start = time.process_time()
for frame in frames:
    model(frame)
print((time.process_time() - start) / len(frames))
