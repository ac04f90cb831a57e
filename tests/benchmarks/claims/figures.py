"""Draws the page's pictures."""

import cv2
import numpy as np
from matplotlib.figure import Figure

WIDTH = 9  # inches
TITLE = 0.3  # inches above each panel
OUTLINE = 255, 0, 255


def read(path):
    return cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)


def panels(*rows, colours="gray"):
    """Rows of pictures and maps, each given as {title: array}. Maps run from 0 to 1."""
    columns = max(map(len, rows))
    height, width = next(iter(rows[0].values())).shape[:2]
    row_height = WIDTH / columns * height / width + TITLE
    figure = Figure((WIDTH, len(rows) * row_height), layout="constrained")
    for row, all_axes in zip(rows, figure.subplots(len(rows), columns, squeeze=False), strict=True):
        for axes in all_axes:
            axes.set_axis_off()
        for (title, values), axes in zip(row.items(), all_axes, strict=False):
            axes.imshow(values, cmap=colours, vmin=0, vmax=1)
            axes.set_title(title, fontsize=10)
    return figure


def curves(x_label, x, lines):
    """A plot for each of the lines, given as {label: values}, over one axis."""
    figure = Figure((WIDTH, 0.7 + 1.3 * len(lines)), layout="constrained")
    all_axes = figure.subplots(len(lines), sharex=True, squeeze=False)[:, 0]
    for (label, values), axes in zip(lines.items(), all_axes, strict=True):
        axes.plot(x, values, linewidth=1)
        axes.set_ylabel(label)
    all_axes[-1].set_xlabel(x_label)
    return figure


def outlined(picture, regions):
    canvas, thickness = picture.copy(), max(1, picture.shape[1] // 160)
    for region in regions:
        corners = region.outline.astype(np.int32)
        cv2.polylines(canvas, [corners], True, OUTLINE, thickness, cv2.LINE_AA)
        if region.label:
            left, top = corners.min(axis=0).tolist()
            place = left, max(top - 8, 24)
            cv2.putText(canvas, region.label, place, cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 2)
    return canvas


def contact_sheet(filters, columns):
    """The filters side by side, with 0 as mid-grey."""
    shades = 0.5 + 0.5 * filters / np.abs(filters).max(axis=(1, 2), keepdims=True)
    framed = np.pad(shades, ((0, 0), (1, 1), (1, 1)), constant_values=1)
    sheet = np.vstack([np.hstack(row) for row in framed.reshape(-1, columns, *framed.shape[1:])])
    return np.kron(sheet, np.ones((6, 6)))


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
