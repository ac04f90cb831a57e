"""Small made-up data sets: each as it is shipped, in `shipped`, and in its plain form."""

from pathlib import Path

import numpy as np
from scipy.io import savemat

import tectum
from scenes import save_picture, spot
from tectum.media.encoder import Encoder

SIZE = (64, 48)
FRAMES = 8
#: For each picture, each viewer's fixations, in pixels from 0.
LOOKS = {n: [[(8 * n, 28), (30, 10 + n)], [(8 * n + 2, 25), (50, 40), (5, 5)]] for n in (1, 2, 3)}


@tectum.node("layouts.bright")
def bright(image: tectum.Image, clock: tectum.Clock) -> tectum.Mask:
    return tectum.to_grey(image) > 150


@tectum.node("layouts.area")
def area(mask: tectum.Mask) -> float:
    return float(mask.mean())


@tectum.node("layouts.shade")
def shade(image: tectum.Image) -> tectum.Map:
    return tectum.to_grey(image) / np.float32(255)


def graph(*outputs):
    made = tectum.Graph()
    image = made.input("image", tectum.Image)
    if outputs != ("shade",):  # that alone is a still graph
        made.add("mask", bright, {"image": image})
        made.add("area", area, {"mask": "mask"})
    made.add("shade", shade, {"image": image})
    made.output(**{name: name for name in outputs})
    return made


def tracker():
    made = tectum.Graph()
    made.input("image", tectum.Image)
    made.add("blobs", "track.detections")
    made.output(tracks=made.add("tracker", "track.kalman", {"boxes": "blobs"}))
    return made


def scores(model, inputs, truth, **options):
    found = tectum.compare(model, inputs, truth=truth, workers=1, **options)
    assert [record.message for record in found.inputs if record.status != "ok"] == []
    return {(row["variant"], row["metric"]): row["mean"] for row in found}


def failures(model, inputs, truth, **options):
    found = tectum.compare(model, inputs, truth=truth, workers=1, **options)
    return {record.name: record.message for record in found.inputs if record.status == "failed"}


def put(path, text=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def put_matlab(path, **variables):
    savemat(put(path), variables, do_compression=True)


def cells(items):
    array = np.empty((1, len(items)), object)
    for place, item in enumerate(items):
        array[0, place] = item
    return array


def square(frame, shift=0):
    """It grows from frame to frame."""
    mask = np.zeros(SIZE[::-1], np.uint8)
    mask[10 : 14 + 2 * frame, 4 * frame + shift :][:, :12] = 255
    return mask


def put_frames(folder, pattern, first=1):
    for frame in range(FRAMES):
        save_picture(f"{folder}/{pattern % (frame + first)}", square(frame))


def put_video(path, frames=None):
    """Without loss, whatever its suffix."""
    with Encoder(draft := put(path).with_suffix(".mkv"), SIZE, 25, grey=True) as video:
        for index, frame in enumerate(map(square, range(FRAMES)) if frames is None else frames):
            video.add(frame, index / 25)
    draft.replace(path)


def dots(number):
    mask = np.zeros(SIZE[::-1], np.uint8)
    for x, y in (point for path in LOOKS[number] for point in path):
        mask[y, x] = 1
    return mask


def picture(number):
    return spot(number / 8, size=SIZE)


def plain_fixations():
    rows = ["image,subject,x,y"]
    for n, paths in LOOKS.items():
        save_picture(f"plain/{n}.jpg", picture(n))
        rows += [f"{n},{viewer},{x},{y}" for viewer, path in enumerate(paths) for x, y in path]
    put("plain/fixations.csv", "\n".join(rows))


def mit1003():
    plain_fixations()
    for n in LOOKS:
        save_picture(f"shipped/ALLSTIMULI/i{n}.jpeg", picture(n))
        save_picture(f"shipped/ALLFIXATIONMAPS/i{n}_fixPts.jpg", 255 * dots(n))
        save_picture(f"shipped/ALLFIXATIONMAPS/i{n}_fixMap.jpg", square(n))


def cat2000():
    plain_fixations()
    for n, name in enumerate(["Action/001", "Action/003", "Art/001"], 1):
        save_picture(f"shipped/trainSet/Stimuli/{name}.jpg", picture(n))
        save_picture(f"shipped/trainSet/FIXATIONMAPS/{name}.jpg", square(n))
        put_matlab(f"shipped/trainSet/FIXATIONLOCS/{name}.mat", fixLocs=dots(n))
    save_picture("shipped/trainSet/Stimuli/Action/Output/001_SaliencyMap.jpg", square(1))
    save_picture("shipped/testSet/Stimuli/Action/002.jpg", picture(4))


def salicon():
    plain_fixations()
    for split, offset in ("val", 0), ("train", 3):
        for n, paths in LOOKS.items():
            name = f"{split}/COCO_{split}2014_{n:012}"
            gaze = np.zeros(
                (3, 1), [(key, object) for key in ("location", "timestamp", "fixations")]
            )
            for viewer, path in enumerate([*paths, []]):
                gaze["fixations"][viewer, 0] = np.array(path, np.uint8) + 1
            save_picture(f"shipped/images/{name}.jpg", picture(n + offset))
            save_picture(f"shipped/maps/{name}.png", square(n))
            put_matlab(f"shipped/fixations/{name}.mat", gaze=gaze, resolution=SIZE[::-1])
    save_picture("shipped/images/test/COCO_test2014_000000000001.jpg", picture(7))


def cdnet():
    region = np.full(SIZE[::-1], 255, np.uint8)
    region[:, :12] = 0
    for shift, name in enumerate(["baseline/highway", "shadow/cubicle"], 2):
        home = Path("shipped/dataset", name)
        put_frames(home / "input", "in%06d.jpg")
        put(home / "temporalROI.txt", "3 7")
        save_picture(home / "ROI.bmp", region)
        save_picture(home / "ROI.jpg", region)
        masks = [square(frame, shift) for frame in range(FRAMES)]
        for frame, mask in enumerate(masks):
            mask[10] = 170
            mask[11] = 50
            save_picture(home / f"groundtruth/gt{frame + 1:06}.png", mask)
        put_frames(f"plain/{home.name}/frames", "%d.jpg")
        put(f"plain/{home.name}/roi.txt", "2 6")
        put_video(f"plain/{home.name}/truth.mkv", np.where(region, masks, 85))


#: For each test clip, its abnormal frames, from 0.
ABNORMAL = {1: [(4, 7)], 2: [(1, 2), (5, 6)]}


def anomaly_masks(clip):
    marked = [any(a <= frame <= b for a, b in ABNORMAL[clip]) for frame in range(FRAMES)]
    return [square(frame) // 255 * np.uint8(on) for frame, on in enumerate(marked)]


def plain_ranges():
    rows = [f"{clip},{a},{b}" for clip, ranges in ABNORMAL.items() for a, b in ranges]
    put("plain/labels.csv", "\n".join(["clip,first_frame,last_frame", *rows]))
    for clip in ABNORMAL:
        put_frames(f"plain/{clip}", "%d.png")


def ucsd():
    plain_ranges()
    for frame in range(FRAMES):
        save_picture(f"shipped/UCSDped2/Train/Train001/{frame + 1:03}.tif", square(frame, 9))
        mask = 255 * anomaly_masks(1)[frame]
        save_picture(f"shipped/UCSDped2/Test/Test001_gt/{frame + 1:03}.bmp", mask)
    for clip in ABNORMAL:
        put_frames(f"shipped/UCSDped2/Test/Test{clip:03}", "%03d.tif")
    lines = [f"TestVideoFile{{end+1}}.gt_frame = [{text}];" for text in ("5:8", "2:3, 6:7")]
    put("shipped/UCSDped2/Test/UCSDped2.m", "\n".join(["TestVideoFile = {};", *lines]))


def avenue():
    plain_ranges()
    put_video("shipped/Avenue Dataset/training_videos/01.avi", [square(0, 9)] * FRAMES)
    for clip in ABNORMAL:
        put_video(f"shipped/Avenue Dataset/testing_videos/{clip:02}.avi")
        file = f"shipped/ground_truth_demo/testing_label_mask/{clip}_label.mat"
        put_matlab(file, volLabel=cells(anomaly_masks(clip)))


def shanghaitech():
    plain_ranges()
    put_video("shipped/training/videos/01_001.avi", [square(0, 9)] * FRAMES)
    for clip in ABNORMAL:
        masks = np.array(anomaly_masks(clip))
        put_frames(f"shipped/testing/frames/01_{clip:04}", "%03d.jpg", first=0)
        np.save(put(f"shipped/testing/test_pixel_mask/01_{clip:04}.npy"), masks)
        np.save(put(f"shipped/testing/test_frame_mask/01_{clip:04}.npy"), masks.max(axis=(1, 2)))


def motchallenge():
    """Each sequence has a walker, a static person and a car, which a detector all finds."""
    for top, name in (4, "train/MOT17-02"), (9, "train/MOT17-04"), (4, "test/MOT17-01"):
        home = Path("shipped", name)
        walker = [f"{n},1,{2 * n},{top},12,16" for n in range(1, FRAMES + 1)]
        static = [f"{n},2,50,4,10,16" for n in range(1, FRAMES + 1)]
        car = [f"{n},3,30,34,20,10" for n in range(1, 6)]
        put_frames(home / "img1", "%06d.jpg")
        put(home / "seqinfo.ini", f"[Sequence]\nimDir=img1\nframeRate=5\nseqLength={FRAMES}\n")
        put(home / "det/det.txt", "".join(f"{row},0.9\n" for row in walker + static + car))
        if name.startswith("train"):
            kinds = (walker, "1,1"), (static, "0,7"), (car, "0,3")
            put(home / "gt/gt.txt", "".join(f"{r},{k},1\n" for rows, k in kinds for r in rows))
            put_frames(f"plain/{home.name}/frames", "%d.jpg")
            put(f"plain/{home.name}/gt.txt", "".join(f"{row},1\n" for row in walker))
            put(f"plain/{home.name}/det.txt", "".join(f"{row},0.9\n" for row in walker + car))
