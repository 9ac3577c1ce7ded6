"""The paths of a home: its settings file, data files and socket."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from reach_daemon.errors import ReachError

LONGEST_SOCKET_PATH = 100  # sun_path holds 104 bytes on macOS and 108 on Linux


@dataclass(frozen=True)
class Home:
    """One installation's settings file and data folder, from which all its other paths follow."""

    settings: Path
    data: Path

    @classmethod
    def at(cls, folder: Path) -> "Home":
        """Return the home that keeps both its settings and its data in one folder."""
        folder = folder.expanduser().resolve()
        return cls(folder / "reach.toml", folder / "data")

    @classmethod
    def default(cls) -> "Home":
        """Return the home in `$REACH_HOME`, or else the one in the platform's usual config and data folders."""
        if folder := os.environ.get("REACH_HOME"):
            return cls.at(Path(folder))
        import platformdirs

        return cls(platformdirs.user_config_path("reach") / "reach.toml", platformdirs.user_data_path("reach"))

    @property
    def records(self) -> Path:
        return self.data / "reach.db"

    @property
    def cache(self) -> Path:
        return self.data / "cache.db"

    @property
    def index(self) -> Path:
        return self.data / "index"

    @property
    def calendar(self) -> Path:
        """The vdir for new events and todos when the settings name no place for them."""
        return self.data / "calendar"

    @property
    def gateway_id(self) -> Path:
        """The file whose random id tells this gateway from the others that share its Redis."""
        return self.data / "gateway-id"

    @property
    def known_folders(self) -> Path:
        """Where each source folder's inode is recorded, to tell an unmounted drive from a new, empty folder."""
        return self.data / "known-folders"

    @property
    def secrets(self) -> Path:
        """Where `reach init` keeps secrets on a machine with no keyring."""
        return self.data / "secrets"

    @property
    def refused_logins(self) -> Path:
        """What keeps a refused password from being sent again after a restart."""
        return self.data / "refused-logins"

    @property
    def tools(self) -> Path:
        return self.settings.parent / "tools"

    @property
    def tool_state(self) -> Path:
        """The folder for MCP servers' cached tool lists and for OAuth2 refresh tokens."""
        return self.data / "tool-state"

    @property
    def audit_head(self) -> Path:
        return self.data / "audit.head"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def log(self) -> Path:
        return self.data / "reach.log"

    @property
    def lock(self) -> Path:
        return self.data / "daemon.lock"

    @property
    def socket(self) -> Path:
        beside = self.data / "daemon.sock"
        if len(os.fsencode(beside)) <= LONGEST_SOCKET_PATH:
            return beside
        # Not $TMPDIR: a shell and a service must agree on the path, and it must be short.
        return Path(f"/tmp/reach-{os.getuid()}") / f"{hashlib.sha256(os.fsencode(self.data)).hexdigest()[:24]}.sock"

    def prepare(self) -> None:
        """Make the folders for the data and the socket, open to the owner alone."""
        for folder in dict.fromkeys((self.data, self.socket.parent)):
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                found = folder.stat() if folder == self.data else folder.lstat()
                if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode):
                    raise ReachError(f"{folder} is not a folder of your own. Remove it, or set REACH_HOME elsewhere.")
                if found.st_mode & 0o077:
                    folder.chmod(0o700)
            except OSError as error:
                raise ReachError(f"Reach cannot keep its data in {folder}: {error.strerror}.") from error
