import gc
import time
from concurrent.futures import ThreadPoolExecutor

from assignments.syntax import statements


def test_threads_can_parse_while_garbage_is_collected():
    def pause(phase, details):
        time.sleep(1e-4)  # lets the other thread in

    def count(depth):
        return count(depth - 1) if depth else len(statements("x = [[1], f(2)]\n" * 500))

    gc.callbacks.append(pause)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(count, range(8))) == [500] * 8
    finally:
        gc.callbacks.remove(pause)
