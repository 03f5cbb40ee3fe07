import gc
import sys

if __name__ == "__main__":
    gc.set_threshold(50_000)  # replays make many objects and hardly any cycles
    from harness.cli.main import main

    status = main()
    gc.freeze()  # spares the exit a last sweep of every recording
    sys.exit(status)
