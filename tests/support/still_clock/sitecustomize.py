"""Stops a process's clock from outside the product. Python loads this when its folder is on PYTHONPATH."""

import os
from datetime import datetime

import time_machine

time_machine.travel(datetime.fromisoformat(os.environ["CLOCK_STILL"]).timestamp(), tick=False).start()
