import numpy as np
import pytest

import graphsub as gs
from graphsub.cooperative.image_energy import neighbours
from graphsub.cooperative.image_input import checked_image, find_strokes
from tests.drawings import beetle, overlap


@pytest.fixture(scope="module")
def square():
    """A noisy red square on blue, its labels and its mask."""
    truth, labels = np.zeros((24, 30), bool), np.zeros((24, 30), np.uint8)
    truth[6:18, 8:20], labels[10:14, 12:16], labels[:2] = True, 1, 2
    noise = np.random.default_rng(0).integers(0, 20, (24, 30, 3))
    return np.uint8(np.where(truth[..., None], [170, 60, 60], [60, 70, 170]) + noise), labels, truth


def test_thin_parts_survive_only_with_the_discount():
    image, scribbles, truth = beetle()
    found = gs.segment(image, scribbles)
    assert found.optimal
    assert found.value < found.plain_value
    assert overlap(found.plain_mask, truth) < 0.7 < 0.9 < overlap(found.mask, truth)
    undiscounted = gs.segment(image, scribbles, discount=1)
    assert (undiscounted.mask == found.plain_mask).all()


def test_pixels_have_eight_neighbours():
    pixels = list(np.ndindex(3, 4))
    pairs = [[a, b] for a in range(12) for b in range(a + 1, 12)]
    near = [[a, b] for a, b in pairs if np.abs(np.subtract(pixels[a], pixels[b])).max() == 1]
    assert neighbours(3, 4).tolist() == near


def test_the_form_of_the_image_does_not_matter(square):
    image, labels, truth = square
    opaque = np.dstack([image, np.full(truth.shape, 255)])
    for form in image, image / 255, image[..., 0] * 16.0 - 1000, image.transpose(2, 0, 1), opaque:
        assert (gs.segment(form, labels).mask == truth).all()


def test_every_form_of_scribbles_gives_the_same_strokes(square):
    image, labels, _ = square
    strokes = labels == 1, labels == 2

    def painted(canvas, foreground, background):
        return np.where(
            labels[..., None] > 0, np.array([background, foreground])[labels % 2], canvas
        )

    forms = [
        np.where(labels == 2, -1, labels.astype(int)),
        strokes,
        np.array(strokes) * 0.9,
        np.dstack(strokes),
        painted(255, [34, 177, 76], [237, 28, 36]),
        painted(0, [1.0, 0, 0], [0, 0, 1.0]),
        painted([255, 0, 0, 0], [0, 255, 0, 255], [0, 0, 255, 128]),
        painted(image, [255, 0, 0], [0, 0, 255]),
    ]
    for form in forms:
        assert np.array_equal(find_strokes(form, checked_image(image)), strokes)


def test_a_look_alike_goes_if_fenced_off_or_disconnected():
    image, labels = np.zeros((20, 40)), np.zeros((20, 40), int)
    image[5:15, 5:15] = image[5:15, 25:35] = labels[10, 10] = 1
    labels[:15, 20] = 2
    assert gs.segment(image, labels).mask.sum() == 200
    one = gs.segment(image, labels, connected=True)
    assert one.mask.sum() == 100
    assert one.value > one.lower_bound
    labels[:, 20] = 2
    assert gs.segment(image, labels).mask.sum() == 100


def test_strokes_hold_in_a_flat_image():
    mask = gs.segment(np.zeros((1, 5)), [[1, 0, 0, 0, 2]]).mask
    assert mask[0, 0]
    assert not mask[0, -1]


def test_bad_input_is_named(square):
    image, labels, _ = square
    green = (labels == 1)[..., None] * [0, 255, 0]
    for picture, scribbles, message in [
        (image, labels.T, "another size"),
        (image, labels % 2, "no stroke for the background"),
        (image, labels // 2 * 2, "no stroke for the object"),
        (image, green, "one class is missing: they have green"),
        (image, labels * 100, "grey values 0, 100, 200"),
        (image, [labels > 0, labels > 1], "both object and background"),
        (image * np.nan, labels, "NaN"),
        (np.zeros((24, 30, 7)), labels, "shape"),
        (np.zeros((2100, 2100), bool), labels, "past the limit"),
    ]:
        with pytest.raises(gs.InputError, match=message):
            gs.segment(picture, scribbles)
    with pytest.raises(gs.InputError, match="discount"):
        gs.segment(image, labels, discount=2)


def test_a_cardiac_scan(data):
    image, marks, truth = (np.load(data / f"scd_{p}.npy") for p in ("img", "scribble_0", "seg"))
    found = gs.segment(image, marks, method="proximal")
    assert found.mask[marks[0] > 0.5].all()
    assert not found.mask[marks[1] > 0.5].any()
    assert overlap(found.mask, truth > 0.5) > 0.5
