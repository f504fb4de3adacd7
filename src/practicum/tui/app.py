"""The frame round the pages: the active lab, the tabs, and the keys that work everywhere."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from practicum.support.errors import PracticumError
from practicum.tui.screens.dashboard import Dashboard
from practicum.tui.screens.page import Page
from practicum.tui.text import FAILURES, advice, prose
from practicum.tui.theme import ACCENTS, feedback_colours, theme_for
from practicum.tui.widgets.strips import Hint, KeyBar, TabStrip, Toolbar
from practicum.workspace.paths import GUIDE_LAB, Lab, Workspace
from practicum.workspace.preferences import Preferences, load_preferences, save_preferences

if TYPE_CHECKING:
    from practicum.tui.editor.control import Mailbox, Request

#: In the order of their F keys. Each is a module in screens/, loaded on the first visit.
TABS = ("help", "dashboard", "workbench", "tests", "evidence", "live", "specs")
_EVERYWHERE = (Hint("g", "Guide"), Hint("l", "Labs"), Hint("q", "Quit"))


class WorkbenchApp(App[None]):
    TITLE = "Practicum"
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "workbench.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (140, "wide")]  # noqa: RUF012  (as Textual declares it)
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(f"f{number}", f"show('{tab}')") for number, tab in enumerate(TABS, 1)),
        Binding("f8", "chat"),
        Binding("left", "step_tab(-1)"),
        Binding("right", "step_tab(1)"),
        Binding("question_mark", "show('help')"),
        Binding("t", "test"),
        Binding("z", "package"),
        Binding("l", "labs"),
        Binding("h", "handout"),
        Binding("g", "guide"),
        Binding("q", "quit"),
        Binding("ctrl+p", "palette"),
        Binding("ctrl+c", "copy_or_quit", priority=True),
    ]

    def __init__(self, workspace: Workspace, mailbox: "Mailbox | None" = None) -> None:
        super().__init__()
        self.workspace, self._mailbox = workspace, mailbox
        self._trouble: PracticumError | OSError | None = None
        try:
            self.preferences = load_preferences(workspace)
        except FAILURES as error:
            self.preferences, self._trouble = Preferences(), error
        if (lab := self.preferences.lab_in(workspace)) is None:
            raise PracticumError("This workspace has no labs.", "Run `practicum init` to fix it.")
        self.lab, self.tab = lab, "dashboard"
        self.page: Page = Dashboard(workspace, lab)
        self._pages = {(self.tab, lab): self.page}
        self._toolbar, self._tabs, self._keys = Toolbar(), TabStrip(TABS), KeyBar()
        self.animation_level = "none"
        self.ansi_theme_dark = feedback_colours()
        # Assigning to `theme` would style everything a second time before the first paint.
        self.register_theme(theme := theme_for(self.preferences.accent))
        self.set_reactive(App.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())

    def compose(self) -> ComposeResult:
        yield from (self._toolbar, self._tabs, self.page, self._keys)

    def on_mount(self) -> None:
        self.on_page_changed()
        self.call_after_refresh(self.page.arrive)
        if self._trouble:
            self.explain("Your preferences were not loaded", self._trouble)
        if self._mailbox:
            from practicum.tui.editor.control import POLL_SECONDS

            self.set_interval(POLL_SECONDS, self._answer_editor)

    def on_page_changed(self) -> None:
        dashboard = self._pages.get(("dashboard", self.lab))
        journey = dashboard.journey if isinstance(dashboard, Dashboard) else None
        self._toolbar.lab, self._toolbar.accent = self.lab.id, self.preferences.accent
        self._toolbar.lab_title = journey.title if journey else ""
        self._tabs.current = self.tab
        self._keys.hints = self.page.hints()
        self._keys.extras = [Hint("ctrl+c", "Quit")] if self.page.takes_text else _EVERYWHERE
        self.page.take_focus()

    def explain(self, title: str, error: PracticumError | OSError) -> None:
        from practicum.tui.screens.dialogs import Notice

        self.push_screen(Notice(title, advice(error)))

    def remember(self, **changes: str) -> None:
        self.preferences = self.preferences._replace(**changes)
        try:
            save_preferences(self.workspace, **changes)
        except FAILURES as error:
            self.explain("Your choice will not be remembered", error)

    async def action_show(self, tab: str, lab: Lab | None = None) -> None:
        key = (tab, lab or self.lab)
        with self.batch_update():
            self.page.display = False
            if key not in self._pages:
                module = import_module(f"practicum.tui.screens.{tab}")
                self._pages[key] = getattr(module, tab.title())(self.workspace, key[1])
                await self.screen_stack[0].mount(self._pages[key], before=self._keys)
            self.tab, self.page = tab, self._pages[key]
            self.page.display = True
            self.page.arrive()
            self.on_page_changed()

    async def action_step_tab(self, step: int) -> None:
        await self.action_show(TABS[(TABS.index(self.tab) + step) % len(TABS)])

    async def action_guide(self) -> None:
        await self.action_show("workbench", Lab(self.workspace.root, GUIDE_LAB))

    async def action_test(self) -> None:
        await self.action_show("tests")
        await self.page.run_action("run")

    def action_chat(self, wanted: bool | None = True) -> None:
        from practicum.tui.screens.chat import ChatDialog

        if wanted:
            self.push_screen(ChatDialog(self.workspace, self.lab), self.action_chat)

    def action_package(self) -> None:
        from practicum.tui.screens.packaging import hand_in

        self.run_worker(hand_in(self))

    def action_add_lab(self) -> None:
        from practicum.tui.screens.adding import add_lab

        self.run_worker(add_lab(self))

    def action_handout(self) -> None:
        from practicum.tui.journey import HANDOUT
        from practicum.tui.screens.dialogs import Notice, open_file

        if (path := self.lab.folder / HANDOUT).is_file():
            open_file(self, self.workspace, path)
        else:
            news = prose(f"labs/{self.lab.id} has no {HANDOUT}. `F2` shows your next step.")
            self.push_screen(Notice("No handout to show", news, "news"))

    def action_example(self) -> None:
        from practicum.tui.screens.dialogs import open_file

        open_file(self, self.workspace, self.workspace.project / "README.md")

    def action_answer(self) -> None:
        from practicum.tui.screens.answers import Answers

        try:
            self.push_screen(Answers(self.workspace, self.lab), lambda _: self.page.arrive())
        except FAILURES as error:
            self.explain("The questions cannot be opened", error)

    def action_labs(self) -> None:
        from practicum.tui.screens.adding import pick_lab

        self.run_worker(pick_lab(self))

    def action_accents(self) -> None:
        from practicum.tui.screens.dialogs import Picker

        rows = {name: Content.assemble((" ● ", colour), name) for name, colour in ACCENTS.items()}
        self.push_screen(Picker("Accent colour", rows, self.preferences.accent), self._recolour)

    def action_copy_or_quit(self) -> None:
        if text := getattr(self.focused, "selected_text", "") or self.screen.get_selected_text():
            self.copy_to_clipboard(text)
            self.screen.clear_selection()
        else:
            self.exit()

    def action_palette(self) -> None:
        from practicum.tui.screens.palette import Palette

        async def run(action: str | None) -> None:
            if action:
                await self.run_action(action)

        self.push_screen(Palette(), run)

    async def choose_lab(self, name: str | None) -> None:
        if name:
            self.lab = Lab(self.workspace.root, name)
            await self.action_show("dashboard")
            self.remember(active_lab=name)

    def _recolour(self, accent: str | None) -> None:
        if accent:
            self.register_theme(theme := theme_for(accent))
            self.theme = theme.name
            self.remember(accent=accent)
            self.on_page_changed()

    async def _answer_editor(self) -> None:
        if self._mailbox:
            await self._mailbox.answer(self._obey)

    async def _obey(self, request: "Request") -> dict[str, Any]:
        if len(self.screen_stack) > 1:
            raise PracticumError("The workbench has a dialog open.", "Close it, and try again.")
        if any(page.busy for page in self._pages.values()):
            raise PracticumError("The workbench is busy.", "Try again when it has finished.")
        if request.command == "close":
            self.call_later(self.exit)
            return {"active_lab": self.lab.id, "closing": True}
        if (lab := self.workspace.lab(request.lab)) != self.lab:
            await self.choose_lab(lab.id)
        return {"active_lab": self.lab.id}
