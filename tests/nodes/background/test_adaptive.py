"""What must neither blind the background model nor swamp it."""

import cv2
import numpy as np
import pytest
from street import HEIGHT, WIDTH, X, Y, lit, street, walker

import tectum

PATCH = np.s_[10:100, 40:200]


def texture(seed, grain):
    coarse = np.random.default_rng(seed).uniform(0.45, 1.3, (HEIGHT // grain, WIDTH // grain))
    return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)[..., None]


def masks_of(frames):
    steps = tectum.load("motion", save=["mask"]).stream(frames, fps=10)
    return np.array([step["mask"] for step in steps])


def truth_of(passes, seconds):
    return np.array([frame[..., 2] > 120 for frame in street(passes, seconds, noise=0)])


def f_measure(masks, truth):
    return 2 * (masks & truth).sum() / (masks.sum() + truth.sum())


def behind(passes, seconds, draw_patch):
    """Masks and truth of passes that go in front of a patch, whose picture changes with time."""
    truth = truth_of(passes, seconds)
    frames = list(street(passes, seconds))
    for index, (frame, covered) in enumerate(zip(frames, truth, strict=True)):
        patch = draw_patch(index / 10).clip(0, 255)
        frame[PATCH] = np.where(covered[..., None], frame, patch)[PATCH]
    return masks_of(frames), truth


def test_colour_flicker_on_a_textured_patch_is_no_object_and_hides_none():
    plant = texture(1, 3) * (70, 110, 60)
    random = np.random.default_rng(0)
    masks, truth = behind(
        [walker(1, y=0.3), walker(8, y=0.3)],
        13,
        lambda _: plant + random.normal(0, 10) * np.array([1, -0.6, 0.6]),
    )
    assert f_measure(masks[:50], truth[:50]) > 0.8
    assert f_measure(masks[50:], truth[50:]) > 0.85


def test_a_large_swaying_texture_is_no_object_and_hides_none():
    tree = (texture(2, 5) * (70, 110, 60)).astype(np.float32)

    def swayed(time):
        across = X + 4 * np.sin(4 * time + Y / 25) * np.sin(X / 40 + time)
        return cv2.remap(tree, across.astype(np.float32), Y, cv2.INTER_LINEAR)

    masks, truth = behind([walker(14, y=0.3)], 19, swayed)
    assert masks[80:140].mean() < 0.005
    assert f_measure(masks[140:], truth[140:]) > 0.75


@pytest.mark.parametrize("noise", [10, 14])
def test_a_very_noisy_camera_is_not_swamped(noise):
    passes = [walker(3)]
    random = np.random.default_rng(0)
    noisy = (frame + random.normal(0, noise, frame.shape) for frame in street(passes, 8))
    masks = masks_of(frame.clip(0, 255).astype(np.uint8) for frame in noisy)
    assert masks[10:30].mean() < 0.005
    assert f_measure(masks[30:], truth_of(passes, 8)[30:]) > 0.8


def test_a_large_patch_of_light_that_stays_is_absorbed_within_15_seconds():
    patch = np.zeros((HEIGHT, WIDTH), np.float32)
    patch[85:170, 60:170] = 1
    gain = 1 + 0.6 * cv2.GaussianBlur(patch, (0, 0), 4)
    passes = [walker(24)]
    masks = masks_of(street(passes, 29, lambda frame, time: lit(frame, gain if time > 7 else 1)))
    assert not masks[220:240].any()
    assert f_measure(masks[240:], truth_of(passes, 29)[240:]) > 0.85
