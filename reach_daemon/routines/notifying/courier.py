"""Sends one notification through Apprise, in a process of its own so that the daemon never holds its plugins.

The address comes on standard input, where no other user can read it.
"""

import json
import os
import sys

SENT, NOT_SENT, UNKNOWN_ADDRESS = 0, 1, 3


def main() -> int:
    import apprise

    url, title, body = json.load(sys.stdin)
    os.environ["no_proxy"] = f"{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')},localhost,127.0.0.1,::1"
    # Without image addresses, no receiver fetches a logo from a site that the settings do not name.
    asset = apprise.AppriseAsset(app_id="Reach", app_desc="Reach", image_url_mask="", image_url_logo="")
    sender = apprise.Apprise(asset=asset)
    if not sender.add(url):
        return UNKNOWN_ADDRESS
    return SENT if sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT) else NOT_SENT


if __name__ == "__main__":
    sys.exit(main())
