"""OpenCV's MOG2 as a background stage: `--set background=mog2.background`."""

from dataclasses import field

import cv2
import numpy as np

from tectum import Count, Image, Mask, Positive, node


@node("mog2.background")
class Mog2:
    """A mixture of Gaussians at each pixel (Zivkovic 2004), less shadows and specks."""

    history: Count = 500  # frames
    threshold: Positive = 16.0
    _model: cv2.BackgroundSubtractorMOG2 = field(init=False)

    def __post_init__(self) -> None:
        self._model = cv2.createBackgroundSubtractorMOG2(self.history, self.threshold)

    def __call__(self, image: Image) -> Mask:
        return np.asarray(cv2.medianBlur(self._model.apply(image), 5) == 255)
