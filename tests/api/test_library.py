"""The API beside its caller's threads, z3 and Ctrl-C. A fault here may crash Python, so scripts run on their own."""

import subprocess
import sys
import textwrap

import pytest


def printed(script):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, timeout=110)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_thread_pool_gives_the_serial_results():
    script = """
        from concurrent.futures import ThreadPoolExecutor
        import lowerbounds as lb

        def played():
            game = lb.play("star:k=3")
            game.move([])
            return game.result()

        trace = lb.attack("halving", "star:k=4").trace
        calls = [
            lambda: lb.verify("conservative", "star:k=4"),
            lambda: lb.prove("star:k=3", method="z3"),
            lambda: lb.attack("conservative", "mean-based", rounds=10, runs=5),
            lambda: lb.solve("star:k=3"),
            lambda: lb.check(trace),
            lambda: lb.show(trace),
            lambda: lb.bandits.run("ggtm", "static", rounds=50, runs=4),
            played,
        ]
        serial = [call().to_dict() for call in calls]
        with ThreadPoolExecutor(4) as pool:
            print(list(pool.map(lambda call: call().to_dict(), calls * 6)) == serial * 6)
    """
    assert printed(script) == ["True"]


def test_the_caller_may_use_z3_in_another_thread():
    script = """
        from concurrent.futures import ThreadPoolExecutor
        import lowerbounds, z3

        with ThreadPoolExecutor(1) as pool:
            proof = pool.submit(lowerbounds.prove, "rook:m=3", method="z3")
            while not proof.done():
                solver = z3.Solver()
                solver.add(z3.Int("x") > 2)
                assert solver.check() == z3.sat
        print(proof.result().verdict)
    """
    assert printed(script) == ["holds"]


def test_ctrl_c_at_any_moment_of_a_proof_raises():
    script = """
        import os, signal, threading, lowerbounds
        signal.signal(signal.SIGINT, signal.default_int_handler)
        lowerbounds.prove("star:k=2")
        for step in range(12):
            timer = threading.Timer(0.03 + step / 100, os.kill, [os.getpid(), signal.SIGINT])
            try:
                timer.start()
                lowerbounds.prove("replicated-stars:n=30", gamma="9/10", method="z3")
                timer.join()
            except KeyboardInterrupt:
                print("raised")
        print(lowerbounds.prove("star:k=2").verdict, signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    """
    assert printed(script) == [*["raised"] * 12, "holds", "True"]


@pytest.mark.parametrize("reaction", ["pass", "raise ValueError"])
def test_ctrl_c_that_a_learner_catches_still_raises(reaction):
    script = f"""
        import signal, lowerbounds
        signal.signal(signal.SIGINT, signal.default_int_handler)

        class Deaf:
            def __init__(self, problem): pass
            def classifier(self): return []
            def update(self, node, label):
                try:
                    signal.raise_signal(signal.SIGINT)
                except BaseException:
                    {reaction}

        try:
            lowerbounds.attack(Deaf, "star:k=3", rounds=5)
        except KeyboardInterrupt:
            print("raised")
    """
    assert printed(script) == ["raised"]


def test_ctrl_c_stops_a_query_that_would_not_end():
    script = """
        import os, signal, threading, z3
        from lowerbounds.checker import smt
        signal.signal(signal.SIGINT, signal.default_int_handler)

        solver = z3.SimpleSolver(ctx=smt.context())
        seats = [[z3.Bool(f"{pigeon} {hole}", smt.context()) for hole in range(20)] for pigeon in range(21)]
        solver.add([z3.Or(row) for row in seats])
        solver.add([z3.Not(z3.And(a, b)) for hole in zip(*seats) for n, a in enumerate(hole) for b in hole[:n]])
        try:
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
            smt.answer(solver)
        except KeyboardInterrupt:
            print("raised", smt.answer(z3.SimpleSolver(ctx=smt.context())))
    """
    assert printed(script) == ["raised", "sat"]
