"""The light and the dark theme. Colours are 0xRRGGBB; a glyph or a word always says what they say."""

from dataclasses import dataclass
from typing import Literal

from textual.theme import Theme

Tone = Literal["muted", "accent", "good", "warning", "error"]


@dataclass(frozen=True)
class Palette:
    name: str
    paper: int
    raised: int
    line: int
    muted: int
    ink: int
    accent: int
    good: int
    warning: int
    error: int
    series: tuple[int, ...]

    def tone(self, tone: Tone) -> int:
        colour: int = getattr(self, tone)
        return colour

    @property
    def theme(self) -> Theme:
        return Theme(
            name=self.name,
            dark=self.paper < self.ink,
            primary=css(self.accent),
            accent=css(self.accent),
            foreground=css(self.ink),
            background=css(self.paper),
            surface=css(self.paper),
            panel=css(self.raised),
            success=css(self.good),
            warning=css(self.warning),
            error=css(self.error),
            variables={
                "footer-background": css(self.raised),
                "footer-key-foreground": css(self.accent),
                "border-blurred": css(self.line),
                "text-muted": css(self.muted),
                "scrollbar": css(self.line),
                "scrollbar-background": css(self.paper),
            },
        )


def css(colour: int) -> str:
    return f"#{colour:06x}"


def blend(under: int, over: int, share: float) -> int:
    channels = zip(under.to_bytes(3, "big"), over.to_bytes(3, "big"), strict=True)
    return int.from_bytes(bytes(round(low + (high - low) * share) for low, high in channels), "big")


DARK = Palette(
    name="gazeshot-dark",
    paper=0x11151C,
    raised=0x1D2430,
    line=0x394456,
    muted=0x8C99AD,
    ink=0xE3E8F0,
    accent=0x56C2F0,
    good=0x62D69B,
    warning=0xF2BC57,
    error=0xFF7B72,
    series=(0x56C2F0, 0xF2A65A, 0xC39BF5, 0x62D69B, 0xF28BB6, 0xE3D96B, 0x7F9CF5, 0xB5BFCC),
)
LIGHT = Palette(
    name="gazeshot-light",
    paper=0xFCFCFA,
    raised=0xEBEEF2,
    line=0xBCC5D1,
    muted=0x5A6678,
    ink=0x1B2330,
    accent=0x0969A8,
    good=0x14753F,
    warning=0x946000,
    error=0xC4281C,
    series=(0x0969A8, 0xB85A00, 0x7A45C2, 0x14753F, 0xBB3377, 0x7A7000, 0x3F51D1, 0x4F5966),
)


def palette_of(theme_name: str) -> Palette:
    return LIGHT if theme_name == LIGHT.name else DARK
