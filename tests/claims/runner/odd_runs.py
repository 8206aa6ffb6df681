"""A way to run checks that workers can import. A check's name says what happens to it."""

import os
import time


def run(check):
    if check.name.startswith("slow"):
        time.sleep(600)
    if check.name == "fatal":
        os._exit(9)
    if check.name == "faulty":
        raise ZeroDivisionError
    return check.run(60)
