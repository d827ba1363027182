"""A slider for a confidence, with its figure beside it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from genredesk.ui.widgets.plain import Label, row


class PercentSlider(QWidget):
    changed = Signal()

    def __init__(self, name: str, share: float) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(50, 99)
        self.slider.setPageStep(5)
        self.slider.setAccessibleName(name)
        self.slider.setValue(round(share * 100))
        figure = Label(f"{self.slider.value()}%", "verdict", wrap=False)
        self.slider.valueChanged.connect(lambda value: figure.setText(f"{value}%"))
        self.slider.valueChanged.connect(self.changed)
        self.label = Label(name, wrap=False)
        self.setLayout(row(self.label, self.slider, figure, spacing=12))
        self.setFocusProxy(self.slider)

    @property
    def share(self) -> float:
        return self.slider.value() / 100
