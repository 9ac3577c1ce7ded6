# Source it to install Debian's Chromium and axe-core for the tests of the web app.

if ! command -v chromium >/dev/null || ! command -v npm >/dev/null; then
    apt-get update -qq
    # A Node that is not Debian's brings its own npm, and conflicts with Debian's.
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        chromium $(command -v npm >/dev/null || echo npm) >/dev/null
fi

axe_folder=$PWD/.venv-dev/axe
npm install --silent --no-save --ignore-scripts --prefix "$axe_folder" axe-core@4.14.1
export REACH_TEST_AXE=$axe_folder/node_modules/axe-core/axe.min.js
