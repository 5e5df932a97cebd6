"""The system's fonts for scripts that matplotlib's own font lacks."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager, ft2font

_OWN_FONT = "DejaVu Sans"


def families_for(text: str) -> list[str]:
    """Font families that between them have the characters of `text`, as far as any installed font does."""
    families = [_OWN_FONT]
    missing = set(map(ord, text)) - set(ft2font.FT2Font(font_manager.findfont(_OWN_FONT)).get_charmap())
    for path in _system_fonts() if missing else ():
        with suppress(OSError, RuntimeError):
            font = ft2font.FT2Font(path)
            found = {code for code in missing if font.get_char_index(code)}
            # Bitmap fonts, such as those of colour emoji, can't be drawn.
            if found and font.scalable:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.ttfFontProperty(font).name)
                missing -= found
        if not missing:
            break
    return families


@cache
def _system_fonts() -> list[str]:
    """Asked of the system, since matplotlib's list misses fonts installed later. Plain sans-serif ones come first."""

    def preference(path: str) -> tuple[bool, ...]:
        name = path.lower()
        is_styled = any(style in name for style in ("bold", "italic", "oblique", "light", "thin", "black", "mono"))
        return "lastresort" in name, is_styled, "sans" not in name

    return sorted(sorted(font_manager.findSystemFonts()), key=preference)
