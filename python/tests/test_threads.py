"""The GIL, Ctrl-C, and threads and processes that share a model."""

import contextlib
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from pith import VAE


@contextlib.contextmanager
def ctrl_c_soon(handler=signal.default_int_handler):
    """Another Python thread sends it, and so can only if the call releases the GIL."""
    timer = threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, handler)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_in_fit_keeps_a_model_that_resumes_exactly(images):
    vae = VAE(epochs=10**9, batch_size=1, warm_start=True)
    with pytest.raises(KeyboardInterrupt), ctrl_c_soon():
        vae.fit(images)
    epochs = (vae.history_[-1].epoch if vae.history_ else 0) + 1
    unbroken = VAE(epochs=epochs, batch_size=1).fit(images)
    assert_equal(vae.set_params(epochs=epochs).fit(images).state_dict(), unbroken.state_dict())


def test_ctrl_c_in_inference(image_vae, images):
    before = image_vae.transform(images)
    with pytest.raises(KeyboardInterrupt), ctrl_c_soon():
        image_vae.evaluate(images.repeat(200, 0), samples=10**5)
    assert_array_equal(image_vae.transform(images), before)


def test_a_signal_handler_may_save_the_model_but_not_run_it(image_vae, images, tmp_path):
    def handler(*_):
        image_vae.save(tmp_path / "m")
        image_vae.evaluate(images)

    with pytest.raises(RuntimeError, match="signal handler"), ctrl_c_soon(handler):
        image_vae.evaluate(images.repeat(200, 0), samples=10**5)
    assert_equal(VAE.load(tmp_path / "m").state_dict(), image_vae.state_dict())


def test_threads_take_turns(table_vae, table):
    parts = np.array_split(table, 6) * 10
    with ThreadPoolExecutor(4) as pool:
        assert_equal(
            list(pool.map(table_vae.score_samples, parts)),
            list(map(table_vae.score_samples, parts)),
        )
        shared, alone = VAE(), VAE()
        list(pool.map(shared.partial_fit, [table] * 12))
    for _ in range(12):
        alone.partial_fit(table)
    assert_equal(shared.state_dict(), alone.state_dict())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_the_parents_model(images):
    vae = VAE(epochs=1).fit(images)
    scores = vae.score_samples(images)
    if (child := os.fork()) == 0:
        try:
            os._exit(int(not np.array_equal(vae.score_samples(images), scores)))
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_calls_leak_nothing(table):
    vae, rows = VAE(epochs=1, hidden=4).fit(table), table[:2]

    def blocks_after(calls):
        for _ in range(calls):
            vae.reconstruct(rows), vae.explain(rows), vae.posterior(rows), vae.evaluate(rows)
            vae.sample(), vae.state_dict(), vae.history_, vae.settings_, vae.predict(rows)
            with contextlib.suppress(ValueError):
                vae.posterior(rows * np.inf)
        return sys.getallocatedblocks()

    before = blocks_after(2500)  # fills the interpreter's free lists
    assert blocks_after(500) - before < 250
