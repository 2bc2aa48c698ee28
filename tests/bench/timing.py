import statistics
import time


def time_in_turns(contestants, rounds, warm_up=None):
    """Gives each one's median time. Taking turns spreads a busy machine's noise over all."""
    times = [[] for _ in contestants]
    for _ in range(rounds):
        for run, own_times in zip(contestants, times, strict=True):
            if warm_up:
                warm_up(run)
            start = time.perf_counter()
            run()
            own_times.append(time.perf_counter() - start)
    return [statistics.median(own_times) for own_times in times]


def repeat(count, function, *arguments):
    for _ in range(count):
        function(*arguments)
