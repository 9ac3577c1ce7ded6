"""Sets a process's clock from outside the product. Python loads this when its folder is on PYTHONPATH."""

import os
import time

import time_machine

time_machine.travel(time.time() + float(os.environ["CLOCK_SHIFT"])).start()
