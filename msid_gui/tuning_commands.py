"""The commands for the method, folders of mixtures and lessons."""

from msid_core.methods.table import METHODS
from msid_gui.actions import Command, CommandTable, Submenu
from msid_gui.flows.app_flows import AppFlows
from msid_gui.model.app_models import AppModels
from msid_gui.pages import Pages


def tuning_commands(models: AppModels, flows: AppFlows, pages: Pages) -> CommandTable:
    corpora, menus = flows.corpora, flows.menus
    scoring = models.scoring
    lessons = models.lessons
    names = list(METHODS)

    def toggle_lessons() -> None:
        (lessons.close if lessons.lesson else lessons.open)()

    def switch_method() -> None:
        scoring.change(method=names[(names.index(scoring.parameters.method) + 1) % len(names)])

    # fmt: off
    return {
        "&Method": [
            Command(f"Switch between {', '.join(names[:-1])} and {names[-1]}", switch_method, "M"),
            Submenu("Presets", menus.presets),
            Command("Reset the sliders", models.sliders.reset, "Ctrl+0"),
            Command("Undo a change of parameters", models.parameter_history.undo, "Ctrl+Alt+Z",
                    when=lambda: models.parameter_history.done),
            Command("Redo a change of parameters", models.parameter_history.redo, "Ctrl+Alt+Shift+Z",
                    when=lambda: models.parameter_history.undone),
            None,
            Command("Score any pair…", pages.rankings.ask_for_pair, when=lambda: scoring.inputs and scoring.pairs),
            Command("Run the full composition", scoring.compose_fully, when=lambda: scoring.inputs and scoring.result),
        ],
        "&Corpus": [
            Command("Open a folder of mixtures…", corpora.choose_folder, "Ctrl+Shift+O"),
            Command("Open a manifest…", corpora.choose_manifest),
            Command("Read talkers’ sexes from a table…", corpora.choose_talkers, when=lambda: models.corpus.source),
            Command("Give this recording’s truth…", corpora.truths.ask, "Ctrl+G", when=lambda: corpora.truths.can_give),
            Command("Evaluate the folder", models.corpus.evaluate, "F5", when=lambda: models.corpus.mixtures),
            None,
            Command("Make a test set…", corpora.make_test_set),
            Command("Open demo mixtures (synthetic)", corpora.open_demo_set),
            Command("Download real voices…", corpora.download_real_voices),
            Command("Measure the paper’s tables…", corpora.reproduce_paper),
        ],
        "&Help": [
            Command("Lessons", toggle_lessons, "Ctrl+T", checked=lambda: bool(lessons.lesson),
                    tool=("lessons", "Lessons")),
            Command("Step on in the lessons", lessons.step_on, "PgDown", when=lambda: lessons.lesson),
            Command("Step back in the lessons", lessons.step_back, "PgUp", when=lambda: lessons.lesson),
            Command("Open lessons from a folder…", corpora.choose_lessons),
        ],
    }
    # fmt: on
