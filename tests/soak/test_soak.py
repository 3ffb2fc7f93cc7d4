def test_a_short_soak(python):
    done = python("-m", "tests.soak", "--calls", "1500", "--seed", "2")
    assert done.returncode == 0, done.stderr.decode()
    assert b"calls without a fault" in done.stdout
