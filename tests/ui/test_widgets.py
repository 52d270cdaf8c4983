import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QEnterEvent, QGuiApplication, QPalette, QTextDocument
from PySide6.QtWidgets import QLineEdit, QMenu

from studio.text.invisible import reveal
from studio.ui.history.message_card import MessageCard
from studio.ui.theme import color, theme
from studio.ui.widgets import diff_view
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.labels import ElidedLabel, Label, plain_tooltip
from studio.ui.widgets.line_chart import LineChart, Point, Series
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.widgets.markup import markup_in
from studio.ui.widgets.menus import add_item
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.widgets.text_editor import TextEditor

AWKWARD = ["a\xa0b", "a\rb", "a\r\nb\r\n", "a\r\nb\nc", "😀\x00¤\u2028\u2029\x0c", "\ufeffa\ufdd0\ufffc", "\n\n", ""]


@pytest.fixture
def shown(qtbot):
    def show(widget, width=800, height=400):
        qtbot.addWidget(widget)
        widget.resize(width, height)
        widget.show()
        widget.grab()
        return widget

    return show


@pytest.mark.parametrize("text", AWKWARD)
def test_the_editor_changes_only_what_was_typed(shown, qtbot, text):
    editor = shown(TextEditor("Text", text))
    assert editor.text() == text
    qtbot.keyClick(editor, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(editor, "x")
    assert editor.text() == text + "x"


def test_find_goes_round_the_matches_and_types_nothing_into_the_text(shown, qtbot):
    editor = shown(TextEditor("Text", text := "A rate, no rule, and a RATE."))
    qtbot.keyClick(editor, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(words := editor.findChild(QLineEdit), "rate")
    found = []
    for _ in range(3):
        found.append(editor.textCursor().selectedText())
        qtbot.keyClick(words, Qt.Key.Key_Return)
    qtbot.keyClick(words, Qt.Key.Key_Escape)
    assert (found, editor.text(), words.isVisible()) == (["rate", "RATE", "rate"], text, False)


def test_cut_and_paste_keep_hidden_characters(shown):
    editor = shown(TextEditor("Text", "a\u200bb\rc"))
    editor.selectAll()
    editor.cut()
    editor.paste()
    editor.paste()
    assert editor.text() == "a\u200bb\rc" * 2
    QGuiApplication.clipboard().clear()


def test_labels_and_tooltips_never_take_text_for_html(shown):
    assert shown(Label("<b>bold</b>")).textFormat() == Qt.TextFormat.PlainText
    tooltip = QTextDocument()
    tooltip.setHtml(plain_tooltip("<img src=x> & more"))
    assert tooltip.toPlainText() == "<img src=x> & more"


def test_markdown_shows_html_as_written_and_loads_no_image(shown):
    view = shown(MarkdownView("**Bold** <b>raw</b> <!-- note --> ![a](pic.png) x\u200by\n\n[//]: # (aside)"))
    text = view.toPlainText()
    assert all(part in text for part in ("<b>raw</b>", "<!-- note -->", "U+200B", "aside"))
    assert "**" not in text and "<img" not in view.toHtml()


def test_invisible_characters_get_names():
    assert reveal("a\u202eb\x00\U000e0041") == "a‹U+202E›b‹NUL›‹U+E0041›"


def test_a_long_diff_lays_out_only_what_is_in_view(shown, monkeypatch):
    laid_out, cell = [], diff_view.DiffCell
    monkeypatch.setattr(diff_view, "DiffCell", lambda text, *rest: laid_out.append(text) or cell(text, *rest))
    old = [f"Line {number} says to wait." for number in range(5000)]
    new = [line.replace("wait", "go") if number % 10 == 0 else line for number, line in enumerate(old)]
    view = shown(DiffView("\n".join(old), "\n".join(new), max_height=None))
    assert new[0] in laid_out and len(laid_out) < 200
    view.verticalScrollBar().setValue(view.verticalScrollBar().maximum())
    view.grab()
    assert new[4990] in laid_out and len(laid_out) < 400


def test_dragging_in_a_diff_copies_the_real_text(shown, qtbot):
    view = shown(DiffView("old words", "new\u200b 😀 words\nsecond line"))
    qtbot.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(410, 10))
    qtbot.mouseMove(view.viewport(), QPoint(790, 36))
    qtbot.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton)
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == "new\u200b 😀 words\nsecond line"


def test_markdown_in_a_diff_is_styled_and_loses_no_character(shown, qtbot):
    def styled(line):
        return [(line[start:end], style) for (start, end), style in markup_in(line)]

    assert styled("## Title") == [("## ", "sign"), ("Title", "strong")]
    assert [piece for piece in styled("**Files**: `a**b**.py`") if piece[1] != "sign"] == [
        ("Files", "strong"),
        ("a**b**.py", "code"),
    ]
    assert styled("[Tabs](tabs.md) or `a[0](b)`")[-2:] == [("[", "faint"), ("](tabs.md)", "faint")]
    assert styled("#1 is 2 ** 3 ** 4, and one ` opens nothing") == []
    assert styled("Match a/**/b and c/**/d, or pass **kwargs and **more") == []
    lesson = "## 😀 Title\n**Added**: `to\u200bday`"
    view = shown(DiffView("", lesson))
    qtbot.keyClick(view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert view.selected_text() == lesson


def test_an_empty_side_takes_no_room():
    text = "word " * 60
    both = DiffView(text + "old", text + "new")
    for alone in (DiffView("", text), DiffView(text, "")):
        assert alone.heightForWidth(500) < 0.7 * both.heightForWidth(500)
        assert alone.heightForWidth(900) < 0.7 * both.heightForWidth(900)


def test_prose_wraps_and_unchanged_lines_fold(shown, qtbot):
    prose = DiffView("", "word " * 40)
    assert prose.heightForWidth(400) > prose.heightForWidth(1200)
    same = "".join(f"line {number}\n" for number in range(15))
    view = shown(DiffView(same + "old", same + "new"))
    folded = view.heightForWidth(800)
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(400, 10))
    assert view.heightForWidth(800) > 2 * folded


def test_a_list_keeps_its_choice_and_hands_it_on(shown, qtmodeltester):
    rows, chosen = shown(RowList("Things")), []
    rows.chosen.connect(lambda row: chosen.append(row and row.key))
    rows.set_rows([Row("top", "Heading", heading=True), Row("a", "A", "first"), Row("b", "B"), Row("c", "C")])
    qtmodeltester.check(rows.model())
    rows.select("b")
    rows.set_rows([Row("new", "New"), Row("b", "B", badge="Draft"), Row("c", "C")])
    rows.set_rows([Row("new", "New"), Row("c", "C")])
    rows.set_rows([])
    assert chosen == ["a", "b", "c", None]


def test_a_chart_reports_the_point_that_was_clicked(shown, qtbot):
    chart, clicked = shown(LineChart("Size"), 400, 170), []
    chart.point_clicked.connect(clicked.append)
    chart.set_series([Series("Entries", [Point(3, 50, "half")])], [(3, "March")], top=100, goal=(100, "Goal"))
    qtbot.mouseMove(chart, QPoint(216, 85))
    qtbot.mouseClick(chart, Qt.MouseButton.LeftButton, pos=QPoint(216, 85))
    chart.grab()
    assert clicked == [Point(3, 50, "half")]


def test_a_dialog_starts_in_its_first_field_and_enter_obeys_the_focus(shown, qtbot):
    parent, sent = shown(Label("Window")), []
    dialog, field = Dialog(parent, "Name"), QLineEdit()
    dialog.body.addWidget(field)
    dialog.add_button("Send", lambda: sent.append(field.text()))
    dialog.open()
    dialog.activateWindow()
    qtbot.waitUntil(field.hasFocus, timeout=30_000)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    qtbot.keyClick(dialog.close_button, Qt.Key.Key_Return)
    assert sent == [""] and not dialog.isVisible()


def test_a_change_of_theme_reaches_existing_widgets(shown):
    theme.choose("light")
    label, light = shown(Label("Quiet", tone="muted")), color("muted")
    theme.choose("dark")
    assert label.palette().color(QPalette.ColorRole.WindowText) == color("muted") != light
    theme.choose("light")


def test_a_clipped_label_offers_its_present_text_as_a_tooltip(shown):
    label = shown(ElidedLabel(), width=120)
    for text, tip in (
        ("A title that is far too long to fit", True),
        ("Another that is just as long", True),
        ("Fits", False),
    ):
        label.setText(text)
        QGuiApplication.sendEvent(label, QEnterEvent(QPointF(), QPointF(), QPointF()))
        assert label.toolTip() == (plain_tooltip(text) if tip else "")


def test_a_menu_shows_a_name_as_it_is_written(shown):
    menu, chosen = shown(QMenu()), []
    item = add_item(menu, "R&D\tnotes", lambda: chosen.append("it"), checked=False)
    item.trigger()
    assert (item.text(), item.isChecked(), chosen) == ("R&&D notes", True, ["it"])


def test_a_button_keeps_its_given_name_and_its_room_follows_its_text(shown):
    card = shown(MessageCard())
    card.show_message("Why it changed.", folded=True)
    [toggle] = card.findChildren(Button)
    assert (toggle.text(), toggle.accessibleName()) == ("Show all", "Show or hide the message")
    toggle.setText("A much longer text")
    card.layout().activate()
    assert toggle.width() == toggle.sizeHint().width()


@pytest.mark.parametrize("paragraphs", range(5))  # They shift the code by fractions of a pixel.
def test_a_line_of_code_does_not_paint_over_the_underscores_above_it(shown, paragraphs):
    def picture(name):
        text = "Text\n\n" * paragraphs + f"```\n{name}\nthe next line is longer\n```"
        return shown(MarkdownView(text)).grab().toImage()

    assert picture("MAX_SIZE") != picture("MAX SIZE")
