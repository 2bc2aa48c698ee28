import statistics
import time

# Seconds after which a slow contestant has had enough rounds, if it has had three.
PATIENCE = 3


def sample_in_turns(contestants, rounds, warm_up=None):
    """Gives each one's times. Taking turns spreads a busy machine's noise over all."""
    times = [[] for _ in contestants]
    for _ in range(rounds):
        for run, own_times in zip(contestants, times, strict=True):
            if len(own_times) >= 3 and sum(own_times) > PATIENCE:
                continue
            if warm_up:
                warm_up(run)
            start = time.perf_counter()
            run()
            own_times.append(time.perf_counter() - start)
    return times


def time_in_turns(contestants, rounds, warm_up=None):
    return list(map(statistics.median, sample_in_turns(contestants, rounds, warm_up)))


def repeat(count, function, *arguments):
    for _ in range(count):
        function(*arguments)
