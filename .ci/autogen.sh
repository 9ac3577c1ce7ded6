# Source it to make .venv-autogen for the tests. AutoGen pins an old protobuf, so it cannot share their environment.
# It gets only what Reach's client imports, since the daemon runs in the tests' own environment.

python3 -m venv .venv-autogen
autogen_install=(.venv-autogen/bin/python -m pip install --quiet --disable-pip-version-check --no-compile)
"${autogen_install[@]}" autogen-agentchat==0.7.5 autogen-ext==0.7.5 httpx platformdirs
"${autogen_install[@]}" --no-deps --editable .
export REACH_TEST_AUTOGEN=$PWD/.venv-autogen/bin/python
