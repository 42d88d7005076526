import numpy as np
import pytest

from gazeshot.training.zeroshot import sgd


@pytest.mark.parametrize("averaged", [False, True])
@pytest.mark.parametrize("blocks", [1, 3])
def test_the_dual_form_gives_the_plain_loops_matrix(monkeypatch, averaged, blocks):
    random = np.random.default_rng(1)
    images, embeddings = random.normal(size=(30, 7)).astype(np.float32), random.normal(size=(4, 5))
    labels, start = np.arange(30) % 4, random.normal(size=(7, 5)) / 10
    monkeypatch.setattr(sgd, "_BLOCK_IMAGES", 30 // blocks)
    factor = sgd.Descent(images, labels).fit(
        embeddings @ embeddings.T,
        rate=0.05,
        epochs=4,
        seed=9,
        start_scores=images @ start @ embeddings.T,
        averaged=averaged,
    )

    random = np.random.default_rng(9)
    if blocks == 1:
        order = sgd.visiting_order(random, 30, 4)
    else:
        order = np.concatenate([first + 3 * sgd.visiting_order(random, 10, 1) for first in [0, 1, 2] * 4])
    history = [start]
    for row in order:
        losses = images[row] @ history[-1] @ embeddings.T + (np.arange(4) != labels[row])
        history.append(
            history[-1] + 0.05 * np.outer(images[row], embeddings[labels[row]] - embeddings[losses.argmax()])
        )
    expected = np.mean(history[1:], axis=0) if averaged else history[-1]
    assert np.abs(expected - start).max() > 0.1
    np.testing.assert_allclose(start + factor @ embeddings, expected, atol=1e-5)
