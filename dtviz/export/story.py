"""The story as one HTML file, with the app's own player. It plays offline, and holds counts, never rows."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files

from dtviz.draw.story import story_data
from dtviz.i18n import Translator
from dtviz.project import Project

# Each after those that it imports.
PLAYER = (
    "dom.js",
    "story_layout.js",
    "story_picture.js",
    "story_dots.js",
    "alpha_slider.js",
    "tree_map.js",
    "story_chapters.js",
    "story_player.js",
)
START = """
const player = new StoryPlayer();
document.body.append(player.root);
player.load(JSON.parse(document.getElementById("story").textContent));
"""


def story_html(project: Project, t: Translator) -> str:
    story = story_data(project, t)
    script = re.sub(r"(?m)^import .*\n", "", "\n".join(map(_web_file, PLAYER))) + START
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    data = json.dumps(story, ensure_ascii=False).replace("<", r"\u003c")  # or a name could end the element
    return (
        f'<!doctype html>\n<html lang="{t.language}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{escape(story['title'])}</title>\n"
        "<style>body { font-family: system-ui, sans-serif; }\n"
        f"{_web_file('alpha_view.css')}{_web_file('story_player.css')}</style></head>\n"
        f"<body><noscript>{escape(t('story.needs_script'))}</noscript>\n"
        f'<script type="application/json" id="story">{data}</script>\n'
        f'<script type="module">{script}</script></body></html>\n'
    )


def _web_file(name: str) -> str:
    return files("dtviz").joinpath("ui", "web", name).read_text("utf-8")
