"""What a file holds, by its suffix."""

PICTURES = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".avif"}
PICTURES |= {".ppm", ".pgm", ".pbm", ".jp2"}
VIDEOS = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"}
VIDEOS |= {".wmv", ".asf", ".flv", ".ogv", ".3gp", ".mxf", ".dav", ".y4m", ".mjpeg", ".mjpg", ".dv"}
VIDEOS |= {".h264", ".264", ".h265", ".265", ".hevc", ".vob"}

CAMERA_RAW = {".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".raf", ".orf", ".rw2"}
CAMERA_RAW |= {".pef", ".srw", ".gpr"}
#: Formats with no reader, and their names. They are tried, since a suffix may mislead.
UNREAD_PICTURES = {".heic": "HEIC", ".heif": "HEIF", ".hif": "HEIF", ".jxl": "JPEG XL"}
UNREAD_PICTURES |= dict.fromkeys(CAMERA_RAW, "camera raw")
UNREAD_VIDEOS = {".bvr": "Blue Iris", ".ubv": "UniFi Protect", ".sec": "Hanwha or Samsung"}
UNREAD_VIDEOS |= {".g64": "Genetec", ".g64x": "Genetec", ".ave": "Avigilon", ".media": "Tuya"}
UNREAD_VIDEOS |= dict.fromkeys((".h264x", ".h265x", ".264x", ".265x", ".n3r", ".irf"), "recorder")

#: Text and tables, which are no footage whatever their size.
NOTES = {".txt", ".json", ".jsonl", ".csv", ".tsv", ".xml", ".yaml", ".yml", ".md", ".log", ".srt"}
NOTES |= {".html", ".pdf", ".npz", ".npy", ".db", ".sqlite"}


def unread_message(suffix: str) -> str | None:
    """For a format with no reader: what it is, and what to do."""
    if name := UNREAD_PICTURES.get(suffix):
        return f"the {name} format ({suffix}) cannot be read: convert it to JPEG or PNG"
    if name := UNREAD_VIDEOS.get(suffix):
        return f"the {name} format ({suffix}) cannot be read: export it from the recorder as MP4"
    return None
