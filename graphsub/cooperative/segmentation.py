"""Image segmentation from scribbles, by a cooperative cut."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from graphsub.arrays import Mask
from graphsub.cooperative.cooperative_cut import METHODS, run_method
from graphsub.cooperative.image_energy import image_energy
from graphsub.cooperative.image_input import checked_image, find_strokes
from graphsub.cooperative.search import Progress, Search
from graphsub.errors import check_choice, real_number, whole_number
from graphsub.results import Certified
from graphsub.runtime import Deadline

MAX_CLASSES = 100


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segmentation(Certified):
    """An object in an image.

    Attributes
    ----------
    mask, plain_mask
        The object's pixels by the cooperative cut, and by the same cut without discounts.
    value, plain_value
        The cooperative energy of each mask.
    lower_bound
        No mask that obeys the scribbles has less energy.
    history
        The energy after each improvement of the search.
    """

    mask: Mask
    plain_mask: Mask
    value: float
    plain_value: float
    lower_bound: float
    history: tuple[float, ...]

    def __repr__(self) -> str:
        pixels = np.count_nonzero(self.mask)
        return f"Segmentation(pixels={pixels}, value={self.value:.6g}, optimal={self.optimal})"


def segment(
    image: ArrayLike,
    scribbles: ArrayLike,
    *,
    classes: int = 10,
    threshold: float = 0.001,
    discount: float = 0.05,
    smoothness: float = 1.5,
    connected: bool = False,
    method: str = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Segmentation:
    """Separate an object from its background, keeping the thin parts that a graph cut loses.

    A pixel pays for how badly its colour fits the scribbles of its side, and the boundary pays for
    its length, less where contrast is high. The arcs between 8-neighbours fall into classes by
    their change of colour, and a class pays full price only up to a threshold. So a long boundary
    is cheap if it looks the same throughout.

    Parameters
    ----------
    image
        Grey, of shape (height, width), or colour, of shape (height, width, 3).
    scribbles
        Labels, with 1 for the object, 2 or -1 for the background and 0 elsewhere; a pair of masks
        (object, background); or a picture with strokes in two of green, red and blue, of which the
        first in that order is the object. Marked pixels keep their side, and whatever background
        strokes fence off from the object's strokes is background.
    classes
        The number of classes of arcs. Arcs between equal colours get no discount.
    threshold, discount
        A class pays in full for the share `threshold` of its total weight, and the share
        `discount` of the price beyond that.
    smoothness
        The weight of the boundary against the pixels' colours.
    connected
        Afterwards drop the pieces of each mask that hold no stroke. The energies are those of what
        is left, so a gap can open.
    method, time_limit, seed, progress
        As for `cooperative_cut`. The seed also starts the clustering of colours.

    Returns
    -------
    Segmentation

    References
    ----------
    S. Jegelka and J. Bilmes, "Submodularity beyond submodular energies: coupling edges in graph
    cuts", CVPR 2011.

    Examples
    --------
    >>> image, scribbles = np.zeros((20, 20)), np.zeros((20, 20), int)
    >>> image[5:15, 5:15], scribbles[10, 10], scribbles[0, 0] = 1, 1, 2
    >>> int(segment(image, scribbles).mask.sum())
    100
    """
    check_choice(method, "method", METHODS)
    deadline, rng = Deadline(time_limit), np.random.default_rng(whole_number(seed, "seed"))
    real_number(whole_number(classes, "classes", 1), "classes", 1, MAX_CLASSES)
    colours = checked_image(image)
    foreground, background = find_strokes(scribbles, colours)
    f, weights = image_energy(
        colours,
        foreground,
        background,
        classes=classes,
        threshold=real_number(threshold, "threshold", most=1),
        discount=real_number(discount, "discount", most=1),
        smoothness=real_number(smoothness, "smoothness", most=1e9),
        rng=rng,
    )
    fenced_off = ~_pieces_holding(~background, foreground, corners=False)
    search = Search(f, foreground.ravel(), fenced_off.ravel(), deadline, progress)
    plain = search.cut(weights)
    run_method(search, method, None, rng)
    search.offer(plain)
    masks = [cut.side.reshape(foreground.shape) for cut in (search.best, plain)]
    if connected:
        masks = [_pieces_holding(mask, foreground, corners=True) for mask in masks]
    return Segmentation(
        mask=masks[0],
        plain_mask=masks[1],
        value=f(masks[0].ravel()),
        plain_value=f(masks[1].ravel()),
        lower_bound=search.lower_bound,
        history=tuple(search.history),
    )


def _pieces_holding(region: Mask, strokes: Mask, *, corners: bool) -> Mask:
    """Return the connected pieces of `region` that hold some of `strokes`, which lie in it."""
    from scipy.ndimage import label

    pieces = label(region, np.ones((3, 3)) if corners else None)[0]
    return np.isin(pieces, np.unique(pieces[strokes]))
