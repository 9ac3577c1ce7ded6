"""The pydantic models for every section and key of reach.toml."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from reach_daemon.config.profiles import Profile
from reach_daemon.config.shared import SharedSettings
from reach_daemon.config.values import (
    FilePath,
    Hours,
    JobName,
    QuietHours,
    Secret,
    ServerUrl,
    TlsUrl,
    TodoFilter,
    Url,
    Weekdays,
    When,
    Zone,
    machine_zone,
)
from reach_daemon.config.web import WebSettings

TOOL_HEADINGS = ("http", "openapi", "sql", "mcp", "composite", "grpc", "decision")
"""The headings that declare the person's own tools."""


class Section(BaseModel):
    """The base of every section of the settings: immutable, and with unknown keys refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True)


class PersonSettings(Section):
    """The [me] section: the person's names, e-mail addresses and working hours."""

    names: list[str] = []
    emails: list[str] = []
    work_hours: Hours = "09:00-18:00"  # type: ignore[assignment]
    work_days: Weekdays = "mon-fri"  # type: ignore[assignment]


class BriefingSettings(Section):
    when: When = "30 7 * * *"
    enabled: bool = True
    daily_note: str | None = None
    """The path of the note that each briefing is added to, with strftime's codes for the day."""


class PlanningSettings(Section):
    """The [planning] section: how todos are placed in free time."""

    default_minutes: int = Field(default=30, ge=5, le=1440)
    min_block_minutes: int = Field(default=30, ge=5, le=480)
    buffer_minutes: int = Field(default=10, ge=0, le=120)
    daily_hours: float = Field(default=6, ge=0.25, le=24)
    calendar: str | None = None
    in_briefing: bool = False


class ConflictWatchSettings(Section):
    enabled: bool = True
    days: int = Field(default=14, ge=1, le=366)


class MeetingPrepSettings(Section):
    enabled: bool = False
    minutes: int = Field(default=15, ge=1, le=1440)


class WrapUpSettings(Section):
    when: When = "0 18 * * mon-fri"
    enabled: bool = False


class WeeklyReviewSettings(Section):
    when: When = "0 16 * * fri"
    enabled: bool = False


class JobSettings(Section):
    name: JobName
    when: When = Field(default="", validate_default=False)
    webhook: Secret | None = None
    """In place of `when`: the secret that signs the webhooks that start it."""
    prompt: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
    tools: list[str] | None = None
    steps: int = Field(default=6, ge=1, le=50)
    minutes: float = Field(default=15, gt=0, le=1440)
    catch_up_hours: float | None = Field(default=None, gt=0)
    """A run that is later than this is skipped."""
    enabled: bool = True

    @model_validator(mode="after")
    def _one_start(self) -> Self:
        if bool(self.when) == bool(self.webhook):
            raise ValueError("give exactly one of when and webhook")
        if self.webhook and self.tools is None:
            raise ValueError("a job that a webhook starts must list its tools, since others write what it reads")
        return self


class NotificationSettings(Section):
    desktop: bool = True
    urls: list[str] = []
    """Apprise URLs, or references to secrets that hold them."""
    send: Literal["count", "content"] = "count"
    """Whether a notification that leaves the machine carries only a count, or its content."""
    quiet_hours: QuietHours | None = None


class ModelSettings(Section):
    provider: Literal["ollama", "openai-compatible", "litellm", "none"] | None = None
    """With None, Reach looks for a model server on loopback."""
    name: str | None = None
    url: Url | None = None
    api_key: Secret | None = None
    context: int | None = Field(default=None, ge=1024)
    calling: Literal["auto", "native", "guided"] = "auto"
    timeout: float = Field(default=600, gt=0)
    """Seconds to wait for output from the model, which sends none while it loads and reads a prompt."""


class SearchSettings(Section):
    engine: Literal["whoosh", "tantivy"] = "whoosh"
    semantic: bool = False
    embedder: str | None = None
    """The embedding model on the model server; None takes the first that the server has."""


class VaultSettings(Section):
    """What Obsidian or Logseq would say of a notes folder. A key that is set here wins."""

    daily_folder: str | None = None
    daily_format: str | None = Field(default=None, min_length=1)
    daily_template: str | None = None
    date_format: str | None = None
    time_format: str | None = None
    templates: list[str] | None = None
    excluded: list[str] | None = None
    new_notes: str | None = None
    task_marker: Literal["TODO", "LATER", ""] | None = None

    @property
    def vault_overrides(self) -> dict[str, object]:
        return self.model_dump(include=set(VaultSettings.model_fields), exclude_none=True)


class NotesSettings(VaultSettings):
    path: FilePath
    todos: TodoFilter | None = None
    """None follows the global filter of Obsidian's Tasks plugin. The next two override that plugin's settings, too."""
    task_format: Literal["emoji", "dataview"] | None = None
    task_statuses: dict[
        Annotated[str, Field(min_length=1, max_length=1)], Literal["open", "waiting", "done", "cancelled"]
    ] = {}


class CalendarOAuthSettings(Section):
    """The person's own OAuth client, and where the refresh token from `reach init` is kept. Defaults are Google's."""

    client_id: str
    client_secret: Secret | None = None
    refresh_token: Secret
    auth_url: TlsUrl = "https://accounts.google.com/o/oauth2/v2/auth"
    token_url: TlsUrl = "https://oauth2.googleapis.com/token"
    scope: str = "https://www.googleapis.com/auth/calendar"


class CalendarSettings(Section):
    name: str = ""
    url: ServerUrl | None = None
    username: str | None = None
    password: Secret | None = None
    oauth2: CalendarOAuthSettings | None = None
    ca_file: FilePath | None = None
    """PEM certificates of authorities to trust for this server, beside the system's."""
    path: FilePath | None = None
    subscribe: str | None = None
    """The URL of a read-only feed, or a reference to a secret that holds it."""
    busy: bool = True
    """Whether the calendar's events block time. If the key is left out, the server may say that they do not."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if [self.url, self.path, self.subscribe].count(None) != 2:
            raise ValueError("give exactly one of url (CalDAV), path (a vdir or an .ics file) and subscribe")
        if self.oauth2 and (self.password or not self.url):
            raise ValueError("oauth2 goes with url, and takes the place of password")
        if self.name:
            return self
        name = self.path.stem if self.path else urlsplit(self.url or self.subscribe or "").hostname
        object.__setattr__(self, "name", name or "subscription")
        return self


class TodoSettings(Section):
    path: FilePath


class DefaultsSettings(Section):
    """The [defaults] section: where new events and todos go."""

    calendar: str | None = None
    """The name of the calendar for new events."""
    todos: str | None = None
    """The name of the todo list or calendar for new todos."""


class SyncSettings(Section):
    minutes: float = Field(default=5, gt=0)
    timeout: float = Field(default=20, gt=0)
    """Seconds to wait for a calendar server."""


class ApprovalRule(Section):
    """A standing rule, which approves matching proposals without asking. `caller` and `target` are shell patterns."""

    tool: str
    caller: str = "*"
    target: str = "*"


class AuditSettings(Section):
    detail_days: int = Field(default=30, ge=0)


class TracingSettings(Section):
    url: str | None = None
    """An OTLP/HTTP collector's address for traces, or a secret that holds it."""
    headers: dict[str, Secret] = {}


class TuiSettings(Section):
    theme: str | None = None
    keys: dict[str, str] = {}


class Settings(Section):
    """The whole of reach.toml, validated and immutable."""

    timezone: Zone = Field(default_factory=machine_zone)
    me: PersonSettings = PersonSettings()
    briefing: BriefingSettings = BriefingSettings()
    planning: PlanningSettings = PlanningSettings()
    conflict_watch: ConflictWatchSettings = ConflictWatchSettings()
    meeting_prep: MeetingPrepSettings = MeetingPrepSettings()
    wrap_up: WrapUpSettings = WrapUpSettings()
    weekly_review: WeeklyReviewSettings = WeeklyReviewSettings()
    jobs: list[JobSettings] = []
    notifications: NotificationSettings = NotificationSettings()
    model: ModelSettings = ModelSettings()
    search: SearchSettings = SearchSettings()
    notes: list[NotesSettings] = []
    calendars: list[CalendarSettings] = []
    todos: list[TodoSettings] = []
    defaults: DefaultsSettings = DefaultsSettings()
    sync: SyncSettings = SyncSettings()
    rules: list[ApprovalRule] = []
    profiles: list[Profile] = []
    audit: AuditSettings = AuditSettings()
    tracing: TracingSettings = TracingSettings()
    tui: TuiSettings = TuiSettings()
    web: WebSettings = WebSettings()
    shared: SharedSettings = SharedSettings()
    secrets: dict[str, Secret] = {}
    """What the person's Python tools can ask for by name."""
    # Declarations of tools, which `own_tools` checks one by one.
    http: list[dict[str, Any]] = []
    openapi: list[dict[str, Any]] = []
    sql: list[dict[str, Any]] = []
    mcp: list[dict[str, Any]] = []
    composite: list[dict[str, Any]] = []
    grpc: list[dict[str, Any]] = []
    decision: list[dict[str, Any]] = []

    _folder: Path | None = None

    def model_post_init(self, context: Any) -> None:
        self._folder = (context or {}).get("folder")

    def label(self, path: Path) -> str:
        """Return the name under which stored proposals refer to a file or folder.

        A path inside the settings' folder is made relative, so that the name survives a move of the home.
        """
        return str(path.relative_to(self._folder) if self._folder and path.is_relative_to(self._folder) else path)

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        for heading in ("calendars", "jobs", "profiles"):
            names = [each.name for each in getattr(self, heading)]
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise ValueError(f'two [[{heading}]] are called "{twice}"; give each a name of its own')
        return self
