"""Reddit's names and links, as people paste them."""

import re
from urllib.parse import unquote

_SITE = r"(?:(?:https?://)?(?:[\w-]+\.)*reddit\.com)?/?"
_REST = r"(?:[/?#].*)?"
_PLACE = r"(r|u|user)/([\w.-]+)/"
_POST = re.compile(
    rf"(?:t3_|{_SITE}(?:{_PLACE})?(?:comments|gallery|duplicates|tb)/"
    rf"|(?:https?://)?(?:www\.)?(?:redd\.it|reddit\.com)/(?=[a-z0-9]{{2,}}/?(?:[?#]|$)))"
    rf"([a-z0-9]+)(?:\.json)?{_REST}",
    re.IGNORECASE,
)
_PROFILE = re.compile(rf"{_SITE}(?:u/|user/|r/u_)([\w-]+){_REST}", re.IGNORECASE)
_SHARED = re.compile(rf"{_SITE}{_PLACE}s/\w+{_REST}", re.IGNORECASE)
_MARKDOWN = re.compile(r"\[[^\[\]]*\]\((\S+)\)")
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_LONGEST = 2000


def post_id(text: str) -> str:
    """The post that a link or `t3_ID` names; blank for anything else."""
    found = _POST.fullmatch(_bare(text))
    return found[3] if found else ""


def subreddit(permalink: str) -> str:
    """A post on a profile is in the subreddit u_NAME."""
    found = _POST.fullmatch(_bare(permalink))
    if not found or not found[1]:
        return ""
    return found[2] if found[1].lower() == "r" else f"u_{found[2]}"


def user_name(text: str) -> str:
    """The name in `u/NAME` or in a link to any tab of a profile; blank for anything else."""
    found = _PROFILE.fullmatch(_bare(text))
    return found[1] if found and not post_id(text) and not is_shared(text) else ""


def is_shared(text: str) -> bool:
    """The app's Share button makes links that only Reddit can resolve."""
    return bool(_SHARED.fullmatch(_bare(text)))


def visible(text: str) -> str:
    """Without the marks that copying from a page or a chat adds."""
    return _INVISIBLE.sub("", text).strip()


def _bare(text: str) -> str:
    text = visible(text[:_LONGEST])
    if linked := _MARKDOWN.fullmatch(text):
        text = linked[1]
    return unquote(text.replace("\\_", "_")).lstrip("<(\"'“").rstrip(">)\"'”.,;")
