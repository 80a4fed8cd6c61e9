import signal
import threading

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._system.parallel import parallel_map


def test_a_signal_that_reaches_one_of_the_threads_stops_the_work():
    handled, waits = threading.Event(), []

    def stop(number, frame):
        handled.set()
        raise KeyboardInterrupt

    def work(item):
        if item == 1:
            threading.Event().wait(0.2)  # Until the main thread has gone to sleep.
            signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
        waits.append(handled.wait(10))

    before = signal.signal(signal.SIGUSR1, stop)
    try:
        with pytest.raises(KeyboardInterrupt):
            parallel_map(work, [0, 1])
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert all(waits)
