"""Text with characters that do not show."""


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


def flag(region):
    return f"\U0001f3f4{tags(region)}\U000e007f"


def selectors(text):
    return "".join(chr(0xE0100 + byte - 16) for byte in text.encode())


NEEDED = {
    "family": "\U0001f468\u200d\U0001f469\u200d\U0001f467",
    "skin tone": "\U0001f469\U0001f3fd\u200d\u2695\ufe0f",
    "rainbow flag": "\U0001f3f3\ufe0f\u200d\U0001f308",
    "shaking head": "\U0001f642\u200d\u2194\ufe0f",
    "presentation": "\u26a0\ufe0f \u2714\ufe0e \u2139\ufe0f",
    "keycaps": "1\ufe0f\u20e3 #\ufe0f\u20e3",
    "flags": flag("gbeng") + flag("gbsct") + flag("gbwls"),
    "Persian": "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 PDF\u200c\u0647\u0627",
    "Hindi": "\u0915\u094d\u200d\u0937",
    "Malayalam": "\u0d05\u0d35\u0d28\u0d4d\u200d.",
    "Thai": "\u0e44\u0e1b\u200b\u0e21\u0e32",
    "Japanese": "\u845b\U000e0100",
    "Hebrew": "\u05e9\u05dc\u05d5\u05dd C++\u200e \u2066git\u2069\u200f",
}
