"""Check an image, and find the strokes in its scribbles."""

import logging
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Mask
from graphsub.errors import InputError

logger = logging.getLogger(__name__)

MAX_PIXELS = 4_200_000
_CONVENTIONS = (
    "draw the object in green and the background in red or blue, or label them 1 and 2 on 0"
)
# How far a stroke's own channel must exceed the others, and a stroke differ from the photograph.
_SATURATION, _PAINTED = 0.3, 0.25


def check_size(height: int, width: int, what: str) -> None:
    if height * width > MAX_PIXELS:
        raise InputError(
            f"{what} has {width:,} x {height:,} pixels, past the limit of {MAX_PIXELS:,}; "
            "crop it or scale it down"
        )


def checked_image(image: Any) -> Floats:
    """Return `image` with shape (height, width, 1 or 3), in which 1 is full intensity."""
    array = _numbers(image, "the image")
    if array.ndim == 3 and array.shape[0] in (1, 3) and array.shape[2] > 4:
        array = np.moveaxis(array, 0, 2)
    if array.ndim not in (2, 3) or array.shape[2:] > (4,) or not array.size:
        raise InputError(
            "an image has shape (height, width), or (height, width, 3) in colour; "
            f"got {array.shape}"
        )
    check_size(array.shape[0], array.shape[1], "the image")
    colours = _flattened(array, paper=1.0)
    return colours / _white(colours)


def stretched(image: Floats) -> Floats:
    """Return `image` running from 0 to 1, whatever its units and exposure."""
    return (image - float(image.min())) / (float(np.ptp(image)) or 1.0)


def find_strokes(scribbles: Any, image: Floats) -> tuple[Mask, Mask]:
    """Return the pixels marked as the object, and those marked as the background."""
    array, size = _numbers(scribbles, "the scribbles"), image.shape[:2]
    if array.shape == (2, *size):
        strokes = _two_layers(array)
    elif array.shape[:2] != size or array.ndim > 3 or array.shape[2:] > (4,):
        raise InputError(
            f"the scribbles have another size than the image: shape {array.shape} for "
            f"{size[0]} rows and {size[1]} columns"
        )
    elif array.shape[2:] == (2,):
        strokes = _two_layers(np.moveaxis(array, 2, 0))
    elif (picture := _flattened(array, paper=0.0)).shape[2] == 1:
        strokes = _labelled(picture[..., 0])
    else:
        strokes = _coloured(picture / _white(picture), image)
    for name, marked in zip(("object (foreground)", "background"), strokes, strict=True):
        if not marked.any():
            raise InputError(f"the scribbles have no stroke for the {name}; {_CONVENTIONS}")
    return strokes


def _numbers(given: Any, what: str) -> Any:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"the parts of {what} differ in size") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be an array of real numbers, got type {array.dtype}")
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, but some values are NaN or infinite")
    return array


def _white(values: Floats) -> float:
    """Return the value of full intensity."""
    return next((full for full in (1.0, 255.0) if values.max() <= full), 65535.0)


def _flattened(array: Any, paper: float) -> Floats:
    """Return one channel or three, with any transparency laid over `paper`, 0 black or 1 white."""
    colours: Floats = np.atleast_3d(array).astype(np.float64)
    if colours.shape[2] in (2, 4):
        colours, opacity = colours[..., :-1], colours[..., -1:] / _white(colours[..., -1])
        colours = colours * opacity + paper * _white(colours) * (1 - opacity)
    return colours[..., :1] if (colours == colours[..., :1]).all() else colours


def _two_layers(layers: Any) -> tuple[Mask, Mask]:
    foreground, background = (layer > layer.max() / 2 for layer in layers)
    if both := np.count_nonzero(foreground & background):
        raise InputError(f"the scribbles mark {both:,} pixels as both object and background")
    return foreground, background


def _labelled(labels: Floats) -> tuple[Mask, Mask]:
    values = np.unique(labels).tolist()
    if not (set(values) <= {0, 1, 2} or set(values) <= {-1, 0, 1}):
        found = ", ".join(f"{value:g}" for value in values[:6]) + ", ..." * (len(values) > 6)
        raise InputError(
            f"the scribbles hold the grey values {found}, which do not mark both an object and a "
            f"background; {_CONVENTIONS}"
        )
    return labels == 1, (labels == 2) | (labels == -1)


def _lead(picture: Floats) -> Floats:
    """Return by how much each channel exceeds the middle one."""
    lead: Floats = picture - np.median(picture, axis=2, keepdims=True)
    return lead


def _coloured(picture: Floats, image: Floats) -> tuple[Mask, Mask]:
    strokes = _lead(picture) > _SATURATION
    # If the picture repeats the image's own strong colours, it is a copy that was painted on.
    unchanged = np.abs(picture - image).max(axis=2) < _PAINTED
    strong = _lead(image).max(axis=2) > _SATURATION / 2
    if 2 * np.count_nonzero(unchanged & strong) > np.count_nonzero(strong):
        strokes[unchanged] = False
    layers = dict(zip(("red", "green", "blue"), np.moveaxis(strokes, 2, 0), strict=True))
    used = [name for name in ("green", "red", "blue") if layers[name].any()]
    if len(used) != 2:
        found = "one class is missing" if len(used) < 2 else "there is a third"
        raise InputError(
            "the scribbles need two colours, for the object (foreground) and the background, but "
            f"{found}: they have {', '.join(used) or 'no red, green or blue'}; {_CONVENTIONS}"
        )
    logger.info("%s strokes mark the object, and %s ones the background", *used)
    return layers[used[0]], layers[used[1]]
