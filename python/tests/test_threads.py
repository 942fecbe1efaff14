"""The GIL, Ctrl-C, and threads and processes that share a model."""

import contextlib
import copy
import gc
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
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
    vae = VAE(epochs=10**9, batch_size=1, lr_schedule="constant", warm_start=True)
    with pytest.raises(KeyboardInterrupt), ctrl_c_soon():
        vae.fit(images)
    epochs = (vae.history_[-1].epoch if vae.history_ else 0) + 1
    unbroken = VAE(epochs=epochs, batch_size=1, lr_schedule="constant").fit(images)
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


def test_copies_run_in_parallel_and_outlive_the_original(table):
    vae, parts = VAE(epochs=2).fit(table), np.array_split(table, 4)
    expected, file = [vae.decision_function(part) for part in parts], pickle.dumps(vae)
    twins = [copy.copy(vae) for _ in parts]
    twins[0] = copy.copy(twins[0])
    vae.partial_fit(table)
    del vae

    def run(twin, part):
        return [twin.decision_function(part) for _ in range(20)]

    with ThreadPoolExecutor(4) as pool:
        assert_equal(list(pool.map(run, twins, parts)), [[each] * 20 for each in expected])
    assert pickle.dumps(twins[0]) == file
    twins[1].calibrate(table[:50] * 2)
    assert twins[1].offset_ < twins[2].offset_ == pickle.loads(file).offset_


def resident_bytes():
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_copies_share_the_weights(table):
    vae = VAE(hidden=(1500, 1500), batch_size=1, threads=1).partial_fit(table[:2])
    weights = sum(tensor.nbytes for tensor in vae.state_dict().values())
    before = resident_bytes()
    twins = [copy.copy(vae) for _ in range(8)]
    assert_equal([twin.transform(table[:1]) for twin in twins], [vae.transform(table[:1])] * 8)
    assert resident_bytes() - before < 4 * weights


def test_a_copy_made_during_training_stays_as_it_was(table):
    vae, twins = VAE(epochs=2, lr_schedule="constant"), []
    vae.fit(table, callback=lambda epoch: twins.append(copy.copy(vae)))
    assert_equal(
        twins[0].state_dict(), VAE(epochs=1, lr_schedule="constant").fit(table).state_dict()
    )


def test_joblibs_workers_keep_to_their_share_of_the_cores(monkeypatch):
    def threads_taken(**params):
        vae = VAE(hidden=400, batch_size=128, **params).partial_fit(np.eye(2, 784))
        return vae._model.native.info()["threads"]

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if threads_taken() < 2:
        pytest.skip("there is one core")
    jobs = [joblib.delayed(threads_taken)(threads=threads) for threads in (None, 2)]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)(jobs) == [1, 2]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_calls_take_no_reference_from_none_true_or_false(frame, table, tmp_path):
    """Before Python 3.12 these are counted, and the interpreter aborts when one reaches 0."""
    vae, rows = VAE(epochs=1, hidden=4, latent=1), table[:8]

    def counts_after(rounds):
        for turn in range(rounds):
            vae.set_params(epochs=1, lr=None, beta=None).fit(frame[:8]).save(tmp_path / "m")
            vae.set_params(epochs=2, lr=1e-3 / (turn + 1), beta=turn).partial_fit(rows)
            assert vae._model.native.threshold() is None
            vae.calibrate(rows).predict(rows), vae.transform(rows)
            VAE(hidden=(), latent=1, scaling="none").partial_fit(rows.reshape(8, 2, 3))
        gc.collect()
        return np.array([sys.getrefcount(constant) for constant in (None, True, False)])

    before = counts_after(20)
    assert (before - counts_after(200) < 100).all()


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
