"""The command's entry point: what concerns the whole process, and then the command line."""

import gc
import sys

if __name__ == "__main__" and not sys.flags.safe_path:
    del sys.path[0]  # `python -m` puts the working folder here, whose files would hide libraries.

_CRASHED = 70  # EX_SOFTWARE. Python's own code for an exception is 1, which means a failed claim.


def main() -> None:
    # Start-up makes many objects and no garbage; collecting less often saves a tenth of its time.
    gc.set_threshold(100_000)
    try:
        from bl_verify.base.stopping import Stoppable

        with Stoppable():
            from bl_verify.cli import cli
            from bl_verify.cli.streams import guarded_streams

            with guarded_streams():
                # On Windows, click would read `~X` and `X*Y` as paths, and expand them.
                cli(prog_name="bl-verify", windows_expand_args=False)
    except KeyboardInterrupt:  # It came before the block did.
        sys.exit(130)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(_CRASHED)
    finally:
        gc.freeze()  # Spares the last collection, of memory that is about to be given back.


if __name__ == "__main__":
    main()
