"""trigcore's Calibre plugin. Calibre's command-line tools load this file too, so it has no Qt."""

from typing import Any

from calibre.customize import InterfaceActionBase


class TrigcorePlugin(InterfaceActionBase):
    name = "trigcore"
    description = "Finds trigger warnings in the selected books. Nothing leaves this machine."
    author = "trigcore"
    version = (0, 1, 0)
    minimum_calibre_version = (6, 0, 0)
    actual_plugin = "calibre_plugins.trigcore.action:FindWarnings"

    def is_customizable(self) -> bool:
        return True

    def config_widget(self) -> Any:
        if self.actual_plugin_ is None:
            return "Restart Calibre to finish installing trigcore.", ""
        from .settings import SettingsForm

        return SettingsForm(self.actual_plugin_.gui.current_db.new_api)

    def save_settings(self, config_widget: Any) -> None:
        config_widget.save()
